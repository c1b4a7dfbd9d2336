//! Runs a kernel of `kernels/wmma/form.cuh`.

use super::element::{Element, Matrix};
use crate::harness::random;
use gpu_runtime::{Argument, Device, Kernel, Launch, Result};

const WARP_WORDS: usize = 4096;
/// An odd number, so that half of a 64-lane wave is left empty too.
const WARPS: usize = 3;
const STRIDE: usize = 48;

pub struct Form {
    kernel: Kernel,
    shape: [usize; 3],
    /// The parts of the name that follow the shape.
    words: Vec<&'static str>,
}

impl Form {
    pub fn of(kernel: Kernel) -> Self {
        let mut words = kernel.name().split('_').skip(1);
        Self {
            kernel,
            shape: [(); 3].map(|()| words.next().unwrap().parse().unwrap()),
            words: words.collect(),
        }
    }

    /// A, B, C and D.
    fn matrices(&self, c_by_columns: bool, d_by_columns: bool) -> [Matrix; 4] {
        let ([m, n, k], [element, a, b, result, addend]) = (self.shape, &self.words[..]) else {
            panic!("`{}` is not the name of a form", self.kernel.name());
        };
        let factor_stride = if k > 16 { 3 * k } else { STRIDE };
        let matrix = |element: &&'static str, rows, columns, stride, is_by_columns| Matrix {
            element: Element(element),
            rows,
            columns,
            stride,
            is_by_columns,
        };
        [
            matrix(element, m, k, factor_stride, *a == "col"),
            matrix(element, k, n, factor_stride, *b == "col"),
            matrix(addend, m, n, STRIDE, c_by_columns),
            matrix(result, m, n, STRIDE, d_by_columns),
        ]
    }

    pub fn check(&self, device: &Device) -> Result<()> {
        self.check_with(device, false, true, false)?;
        self.check_with(device, true, false, true)
    }

    fn check_with(
        &self,
        device: &Device,
        c_by_columns: bool,
        d_by_columns: bool,
        variant: bool,
    ) -> Result<()> {
        let [a, b, c, d] = self.matrices(c_by_columns, d_by_columns);
        let mut rng = fastrand::Rng::with_seed(variant.into());
        let mut input = random(3 * WARPS * WARP_WORDS, |rng| rng.u32(..));
        let mut expected = random(WARPS * WARP_WORDS, |rng| rng.u32(..));
        let mut out = device.upload(&expected)?;
        for (input, expected) in
            (input.chunks_mut(3 * WARP_WORDS)).zip(expected.chunks_mut(WARP_WORDS))
        {
            let (left, rest) = input.split_at_mut(WARP_WORDS);
            let (right, addends) = rest.split_at_mut(WARP_WORDS);
            a.fill(left, |_, _| a.element.factor(&mut rng));
            b.fill(right, |_, _| b.element.factor(&mut rng));
            c.fill(addends, |_, _| c.element.addend(&mut rng));
            d.fill(expected, |row, column| {
                let term = |k| match (a.value(left, row, k), b.value(right, k, column)) {
                    (x, y) if a.element.0 == "b1" && !variant => f64::from(x != y),
                    (x, y) => x * y,
                };
                let sum = c.value(addends, row, column) + (0..a.columns).map(term).sum::<f64>();
                match variant && a.element.is_integer() && a.element.0 != "b1" {
                    true => d.element.encode((sum as i32).into()),
                    false => d.element.encode(sum),
                }
            });
        }

        let mut shown = device.zeros::<u32>(WARPS * WARP_WORDS)?;
        let numbers = [
            STRIDE as i32,
            c_by_columns.into(),
            d_by_columns.into(),
            variant.into(),
        ];
        let uploaded = device.upload(&input)?;
        let mut arguments = vec![
            Argument::write(&mut out),
            Argument::write(&mut shown),
            Argument::read(&uploaded),
        ];
        arguments.extend(numbers.iter().map(Argument::value));
        // SAFETY: these are the parameters of every form, and each warp's matrices fit its words.
        unsafe { (self.kernel).launch(device, Launch::new(1, 32 * WARPS as u32), &mut arguments)? };
        drop(arguments);

        let (name, found) = (self.kernel.name(), out.to_vec()?);
        if let Some(at) = (0..found.len()).find(|at| found[*at] != expected[*at]) {
            let (found, expected) = (found[at], expected[at]);
            panic!("{name}, variant {variant}: word {at} is {found:#x}, not {expected:#x}");
        }
        Ok(())
    }
}
