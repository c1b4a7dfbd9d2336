//! Launches kernels by name, and compares what they wrote with a reference.

use std::cell::RefCell;
use std::collections::BTreeSet;

use gpu_runtime::{Argument, Buffer, Device, Launch, Module};

use crate::real::Real;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub type Case = fn(&Bench) -> Outcome;

/// A device, and a record of the kernels that have run on it.
pub struct Bench {
    pub dev: Device,
    launched: RefCell<Vec<String>>,
    rng: RefCell<fastrand::Rng>,
}

impl Bench {
    pub fn new(dev: Device) -> Self {
        Self {
            dev,
            launched: RefCell::default(),
            rng: fastrand::Rng::with_seed(11).into(),
        }
    }

    pub fn kernels_run(&self) -> usize {
        self.launched.borrow().iter().collect::<BTreeSet<_>>().len()
    }

    /// # Safety
    /// The kernel must keep to its arguments.
    pub unsafe fn run<const N: usize>(
        &self,
        module: &'static Module,
        name: &str,
        launch: Launch,
        arguments: [Argument<'_>; N],
    ) -> Outcome {
        self.launched
            .borrow_mut()
            .push(format!("{}::{name}", module.name()));
        // SAFETY: this is the caller's duty.
        unsafe { module.kernel(name)?.launch(&self.dev, launch, arguments)? };
        Ok(self.dev.synchronize()?)
    }

    /// Small integers, with 127 first in each 32, so that a block of bytes holds them with a scale of 1.
    #[cfg(feature = "full")]
    pub fn exactly_quantisable(&self, count: usize) -> Vec<f32> {
        let draw = |index: usize| match index % 32 {
            0 => 127.0,
            _ => f32::from(self.rng.borrow_mut().i8(-15..=15)),
        };
        (0..count).map(draw).collect()
    }

    pub fn random_bytes(&self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.rng.borrow_mut().u8(..)).collect()
    }

    /// Numbers from `low` to `high` that `T` holds exactly, on the host and on the device.
    pub fn random<T: Real>(
        &self,
        count: usize,
        low: f64,
        high: f64,
    ) -> Outcome<(Vec<f64>, Buffer<T>)> {
        let draw = |_| T::from_f64(low + (high - low) * self.rng.borrow_mut().f64());
        let values: Vec<T> = (0..count).map(draw).collect();
        Ok((
            values.iter().map(|x| x.to_f64()).collect(),
            self.dev.upload(&values)?,
        ))
    }

    /// Fails with the last kernel's name unless `holds`.
    pub fn require(&self, holds: bool, what: impl FnOnce() -> String) -> Outcome {
        if holds {
            return Ok(());
        }
        let launched = self.launched.borrow();
        Err(format!("{}: {}", launched.last().map_or("", String::as_str), what()).into())
    }

    /// Allows an error of `roundings` times `T`'s epsilon, relative to the largest expected value.
    pub fn compare<T: Real>(
        &self,
        got: &Buffer<T>,
        expected: impl IntoIterator<Item = f64>,
        roundings: f64,
    ) -> Outcome {
        let (got, expected) = (got.to_vec()?, Vec::from_iter(expected));
        self.require(got.len() == expected.len(), || "the lengths differ".into())?;
        let tolerance =
            roundings * T::EPSILON * expected.iter().fold(0.0, |most, x| x.abs().max(most));
        for (i, (got, expected)) in got.into_iter().map(T::to_f64).zip(expected).enumerate() {
            let is_close = (got - expected).abs() <= tolerance;
            self.require(is_close, || {
                format!("element {i} is {got}, not {expected} ± {tolerance:e}")
            })?;
        }
        Ok(())
    }
}

/// A kernel's arguments: `&buffer`, `&mut buffer`, `null<T>`, or a value.
macro_rules! arguments {
    (@[$($done:expr),*]) => { [$($done),*] };
    (@[$($done:expr),*] null<$t:ty> $(, $($rest:tt)*)?) => {
        arguments!(@[$($done,)* gpu_runtime::Argument::write::<$t>(gpu_runtime::null())] $($($rest)*)?)
    };
    (@[$($done:expr),*] &mut $memory:expr $(, $($rest:tt)*)?) => {
        arguments!(@[$($done,)* gpu_runtime::Argument::write(&mut $memory)] $($($rest)*)?)
    };
    (@[$($done:expr),*] & $memory:expr $(, $($rest:tt)*)?) => {
        arguments!(@[$($done,)* gpu_runtime::Argument::read(&$memory)] $($($rest)*)?)
    };
    (@[$($done:expr),*] $value:expr $(, $($rest:tt)*)?) => {
        arguments!(@[$($done,)* gpu_runtime::Argument::value(&$value)] $($($rest)*)?)
    };
    ($($all:tt)*) => { arguments!(@[] $($all)*) };
}
pub(crate) use arguments;
