//! Runs a kernel of `kernels/wmma/form.cuh` or `block.hpp`.

use super::element::{Element, Matrix};
use super::layout::{self, LANE_WORDS};
use fastrand::Rng;
use gpu_runtime::{Argument, Device, Kernel, Launch, Result};

/// What a warp or a wave has for each matrix.
const WORDS: usize = 4096;
/// An odd number, so that half of a 64-lane wave is left empty too.
const WARPS: usize = 3;
/// Fills the memory around the matrices. It is a NaN as any float.
const GAP: u32 = 0x7fff_7fff;

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    Cuda,
    Rocwmma,
}

pub struct Form {
    library: Library,
    kernel: Kernel,
    shape: [usize; 3],
    /// The parts of the name that follow the shape.
    words: Vec<&'static str>,
}

/// The kernel's last parameters.
#[derive(Clone, Copy, Debug)]
struct Options {
    stride: usize,
    c_by_columns: bool,
    d_by_columns: bool,
    /// Saturation, or AND in place of XOR.
    variant: bool,
}

impl Form {
    pub fn of(library: Library, kernel: Kernel) -> Self {
        let mut words = kernel.name().split('_').skip(1);
        Self {
            library,
            kernel,
            shape: [(); 3].map(|()| words.next().unwrap().parse().unwrap()),
            words: words.collect(),
        }
    }

    pub fn check(&self, device: &Device) -> Result<()> {
        let is_cuda = self.library == Library::Cuda;
        [false, true].into_iter().try_for_each(|flip| {
            let options = Options {
                // rocWMMA asks for no alignment.
                stride: if is_cuda { 48 } else { 35 },
                c_by_columns: flip,
                d_by_columns: !flip,
                variant: flip && is_cuda,
            };
            self.check_with(device, options)
        })
    }

    /// A, B, C and D.
    fn matrices(&self, options: Options) -> [Matrix; 4] {
        let ([m, n, k], &[element, a, b, result, addend]) = (self.shape, &self.words[..]) else {
            panic!("`{}` is not the name of a form", self.kernel.name());
        };
        let factor_stride = if k > 16 { 3 * k } else { options.stride };
        let matrix = |element, rows, columns, stride, is_by_columns| Matrix {
            element: Element::named(element),
            rows,
            columns,
            stride,
            is_by_columns,
        };
        [
            matrix(element, m, k, factor_stride, a == "col"),
            matrix(element, k, n, factor_stride, b == "col"),
            matrix(addend, m, n, options.stride, options.c_by_columns),
            matrix(result, m, n, options.stride, options.d_by_columns),
        ]
    }

    fn check_with(&self, device: &Device, options: Options) -> Result<()> {
        let matrices @ [a, b, c, _] = self.matrices(options);
        let mut rng = Rng::with_seed(options.c_by_columns.into());
        let mut input = vec![GAP; WARPS * 3 * WORDS];
        for (words, (index, matrix)) in input
            .chunks_mut(WORDS)
            .zip([a, b, c].iter().enumerate().cycle())
        {
            matrix.fill(words, |_, _| match index {
                2 => matrix.element.addend(&mut rng),
                _ => matrix.element.factor(&mut rng),
            });
        }
        let (found, shown) = self.run(device, &input, options)?;

        let name = self.kernel.name();
        for (warp, input) in input.chunks(3 * WORDS).enumerate() {
            let expected = product(matrices, input, options.variant);
            for (at, (found, expected)) in found[warp * WORDS..].iter().zip(&expected).enumerate() {
                assert_eq!(
                    found, expected,
                    "{name}, {options:?}: word {at} of warp {warp}"
                );
            }
            if self.library == Library::Rocwmma {
                let copies = &shown[2 * warp * WORDS..][..2 * WORDS];
                assert!(
                    copies == &input[..2 * WORDS],
                    "{name} stores other operands"
                );
                continue;
            }
            let [m, n, k] = self.shape;
            for (index, (letter, matrix)) in ["a", "b", "c"].iter().zip(matrices).enumerate() {
                layout::check(
                    &format!("{letter} {m}x{n}x{k} {}", matrix.element.name),
                    &shown[warp * WORDS + index * 32 * LANE_WORDS..],
                    &matrix,
                    &input[index * WORDS..],
                );
            }
        }
        Ok(())
    }

    /// Gives `out` and `shown`.
    fn run(
        &self,
        device: &Device,
        input: &[u32],
        options: Options,
    ) -> Result<(Vec<u32>, Vec<u32>)> {
        let mut out = device.upload(&vec![GAP; WARPS * WORDS])?;
        let mut shown = device.upload(&vec![GAP; 2 * WARPS * WORDS])?;
        let numbers = [
            options.stride as i32,
            options.c_by_columns.into(),
            options.d_by_columns.into(),
            options.variant.into(),
        ];
        let input = device.upload(input)?;
        let mut arguments = vec![
            Argument::write(&mut out),
            Argument::write(&mut shown),
            Argument::read(&input),
        ];
        arguments.extend(numbers.iter().map(Argument::value));
        let lanes = match self.library {
            Library::Cuda => 32,
            Library::Rocwmma => device.wave_size(),
        };
        let launch = Launch::new(1, lanes * WARPS as u32);
        // SAFETY: these are the parameters of every form, and each warp's matrices fit its words.
        unsafe { self.kernel.launch(device, launch, &mut arguments)? };
        drop(arguments);
        Ok((out.to_vec()?, shown.to_vec()?))
    }
}

/// The words of D, from those of A, B and C.
fn product([a, b, c, d]: [Matrix; 4], input: &[u32], variant: bool) -> Vec<u32> {
    let (left, right) = (a.values(input), b.values(&input[WORDS..]));
    let (addends, is_bits) = (c.values(&input[2 * WORDS..]), a.element.name == "b1");
    let mut words = vec![GAP; WORDS];
    d.fill(&mut words, |row, column| {
        let term = |k: usize| match (left[row][k], right[k][column]) {
            (x, y) if is_bits && !variant => f64::from(x != y),
            (x, y) => x * y,
        };
        let sum = addends[row][column] + (0..a.columns).map(term).sum::<f64>();
        match variant && a.element.is_integer() && !is_bits {
            true => d.element.encode((sum as i32).into()),
            false => d.element.encode(sum),
        }
    });
    words
}
