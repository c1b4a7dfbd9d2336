//! Chooses among the variants of a tuned module.

mod results;
mod trials;

use super::launch::launch;
use super::module::Module;
use super::queue::Queue;
use super::stream::Stream;
use crate::engine::argument::Arg;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::launch::Launch;
use crate::os::environment;
use results::Results;
use std::fmt;
use std::marker::PhantomData;

/// What the stubs of a tuned module take in place of a [`Launch`]: which variants may run, and
/// with what shapes.
///
/// The module's `Variant::fastest` and `Variant::pinned` make one. A plain `Launch` converts to
/// one that runs the first variant.
#[must_use]
pub struct TunedLaunch<'a, Variant> {
    choice: Choice<'a>,
    variant: PhantomData<fn(Variant)>,
}

enum Choice<'a> {
    Pinned(usize, Launch),
    Fastest { key: String, shape: Box<Shapes<'a>> },
}

/// The launch of each variant that suits a call.
type Shapes<'a> = dyn Fn(usize) -> Option<Launch> + 'a;

impl<V> From<Launch> for TunedLaunch<'_, V> {
    fn from(launch: Launch) -> Self {
        pinned(0, launch)
    }
}

impl<V> fmt::Debug for TunedLaunch<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.choice {
            Choice::Pinned(index, launch) => {
                f.debug_tuple("Pinned").field(index).field(launch).finish()
            }
            Choice::Fastest { key, .. } => write!(f, "Fastest({key})"),
        }
    }
}

/// Runs variant number `index`.
pub fn pinned<'a, V>(index: usize, launch: Launch) -> TunedLaunch<'a, V> {
    TunedLaunch {
        choice: Choice::Pinned(index, launch),
        variant: PhantomData,
    }
}

/// Runs the fastest variant for `key`.
pub fn fastest<'a, V>(
    key: &dyn fmt::Debug,
    shape: impl Fn(usize) -> Option<Launch> + 'a,
) -> TunedLaunch<'a, V> {
    let (key, shape) = (format!("{key:?}"), Box::new(shape));
    TunedLaunch {
        choice: Choice::Fastest { key, shape },
        variant: PhantomData,
    }
}

/// A module's variants, and what is known of their speed.
pub struct Tuning {
    /// Changes with the sources and their options.
    fingerprint: &'static str,
    /// Such as `TILE=64 ROWS=4`.
    labels: &'static [&'static str],
    /// All list the same kernels, in one order.
    pub(super) variants: &'static [&'static Module],
    results: Results,
}

impl Tuning {
    /// The two lists have one length.
    pub const fn new(
        fingerprint: &'static str,
        labels: &'static [&'static str],
        variants: &'static [&'static Module],
    ) -> Self {
        Self {
            fingerprint,
            labels,
            variants,
            results: Results::new(),
        }
    }

    /// The variants that `GPU_TUNE_PIN` leaves, if it names any of this module's macros.
    fn pinned_by_environment(&self) -> Result<Option<Vec<usize>>> {
        fn macro_of(setting: &str) -> Option<&str> {
            Some(setting.split_once('=')?.0)
        }
        let pins = environment::tuning_pins()?.iter().map(String::as_str);
        let is_ours = |pin: &&str| {
            self.labels[0]
                .split(' ')
                .any(|it| macro_of(it) == macro_of(pin))
        };
        let pins: Vec<_> = pins.filter(is_ours).collect();
        if pins.is_empty() {
            return Ok(None);
        }
        let fits = |label: &str| pins.iter().all(|pin| has_setting(label, pin));
        let variants: Vec<_> = (0..self.labels.len())
            .filter(|&it| fits(self.labels[it]))
            .collect();
        match variants.is_empty() {
            true => Err(Error::invalid(format!(
                "GPU_TUNE_PIN asks for {}, and no variant has that",
                pins.join(" ")
            ))),
            false => Ok(Some(variants)),
        }
    }
}

/// A value may have spaces, so `T=unsigned` is no setting of `T=unsigned long N=1`.
fn has_setting(label: &str, setting: &str) -> bool {
    let (label, setting) = (format!(" {label} "), format!(" {setting} "));
    label.match_indices(&setting).any(|(start, _)| {
        let next = label[start + setting.len()..].split(' ').next();
        next.is_none_or(|word| word.is_empty() || word.contains('='))
    })
}

/// The values of a variant's macros.
pub fn variant_label(module: &Module, index: usize) -> &'static str {
    module.tuning.map_or("", |tuning| tuning.labels[index])
}

/// One call of a stub.
struct Request<'a> {
    tuning: &'static Tuning,
    kernel: usize,
    key: &'a str,
    shape: &'a Shapes<'a>,
}

/// Launches kernel number `kernel` of the chosen variant. `writes_unseen` says that the kernel
/// can write through an address that one of its arguments holds.
///
/// # Safety
/// As for [`launch`], with each variant that may be chosen and its shape.
pub unsafe fn launch_tuned<V>(
    queue: &dyn Queue,
    module: &'static Module,
    kernel: usize,
    how: TunedLaunch<'_, V>,
    writes_unseen: bool,
    args: &mut [Arg<'_>],
) -> Result<()> {
    let tuning = module
        .tuning
        .ok_or_else(|| Error::invalid("the module has no variants"))?;
    let request = match &how.choice {
        &Choice::Pinned(index, shape) => {
            // SAFETY: the caller vouches for the kernel.
            return unsafe { launch(queue, tuning.variants[index], kernel, shape, args) };
        }
        Choice::Fastest { key, shape } => Request {
            tuning,
            kernel,
            key,
            shape: &**shape,
        },
    };
    let device = queue.device().state;
    let _presence = device.enter()?;
    let mut choose_and_launch = || {
        trials::check(&request, writes_unseen, args)?;
        let order = match tuning.pinned_by_environment()? {
            Some(pinned) => pinned.into(),
            None => match tuning.results.find(&request, device) {
                Some(known) => known,
                // SAFETY: the caller vouches for each variant.
                None => unsafe { request.rank(queue, args)? },
            },
        };
        // SAFETY: likewise.
        unsafe { request.launch_first(&order, queue, args) }
    };
    choose_and_launch()
        .map_err(|error| device.explain(error, format_args!("tuning `{}`", request.name())))
}

impl Request<'_> {
    fn name(&self) -> &'static str {
        self.tuning.variants[0].table().kernels[self.kernel].name
    }

    /// Every variant, fastest first where they can be timed now.
    ///
    /// # Safety
    /// As for [`launch_tuned`].
    unsafe fn rank(&self, queue: &dyn Queue, args: &[Arg<'_>]) -> Result<results::Order> {
        let untimed = || (0..self.tuning.variants.len()).collect();
        // While a graph is recorded, the work that fills the arguments has not run.
        let stream = queue.destination()?.stream().map(Stream::from_ref);
        let stream = match stream {
            Some(stream) if !stream.timeline().is_captured()? => stream,
            _ => return Ok(untimed()),
        };
        // SAFETY: the caller vouches for each variant.
        match unsafe { trials::run(self, stream, args) } {
            Ok(times) if times.is_empty() => Ok(untimed()),
            Ok(times) => Ok(self.tuning.results.keep(self, queue.device().state, &times)),
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory { .. }) => {
                tracing::warn!(kernel = self.name(), key = self.key, %error, "not tuned");
                Ok(untimed())
            }
            Err(error) => Err(error),
        }
    }

    /// A key may stand for many calls, so its winner may not suit this one.
    ///
    /// # Safety
    /// As for [`launch_tuned`].
    unsafe fn launch_first(
        &self,
        order: &[usize],
        queue: &dyn Queue,
        args: &mut [Arg<'_>],
    ) -> Result<()> {
        let mut refusal = None;
        for &variant in order {
            let Some(shape) = (self.shape)(variant) else {
                continue;
            };
            // SAFETY: the caller vouches for each variant.
            match unsafe {
                launch(
                    queue,
                    self.tuning.variants[variant],
                    self.kernel,
                    shape,
                    args,
                )
            } {
                Err(error) if cannot_launch(&error) => _ = refusal.get_or_insert((variant, error)),
                launched => return launched,
            }
        }
        Err(match refusal {
            Some((variant, error)) => error.append(&format!(
                "; that is for the variant {}, and no other can launch either",
                self.tuning.labels[variant]
            )),
            None => Error::new(
                ErrorKind::InvalidLaunch,
                "no variant was given a launch".to_owned(),
            ),
        })
    }
}

/// Whether a launch was refused before it began, for a reason that another variant may not share.
fn cannot_launch(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidLaunch | ErrorKind::NoImage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_a_whole_value() {
        let label = "T=unsigned long N=16";
        assert!(has_setting(label, "T=unsigned long") && has_setting(label, "N=16"));
        assert!(!has_setting(label, "T=unsigned") && !has_setting(label, "N=1"));
    }
}
