//! Times a tuned matrix product against the one variant that is best over all the shapes.

mod kernels {
    gpu_runtime::include_kernels!();
}

use gpu_runtime::{Buffer, Device, DeviceKind, Launch, Result, TunedLaunch};
use kernels::gemm::{Variant, sgemm};
use std::array::from_fn;

/// Rows, columns and terms: two squares, a batch of tokens, and the products of narrow layers.
const SHAPES: [[u32; 3]; 6] = [
    [4096, 4096, 4096],
    [1024, 1024, 1024],
    [16, 4096, 4096],
    [4096, 16, 4096],
    [256, 256, 4096],
    [8192, 2048, 64],
];
/// The CPU's shapes are this much smaller along their long sides.
const CPU_DIVISOR: u32 = 8;
const ROUNDS: usize = 7;

struct Problem {
    shape: [u32; 3],
    a: Buffer<f32>,
    b: Buffer<f32>,
    c: Buffer<f32>,
}

/// Small integers, whose sums are exact in any order.
fn element(index: usize) -> f32 {
    ((index.wrapping_mul(2_654_435_761) >> 13) % 7) as f32 - 3.0
}

impl Problem {
    fn new(dev: &Device, shape: [u32; 3]) -> Result<Self> {
        let [m, n, k] = shape.map(|side| side as usize);
        let matrix = |len| dev.upload(&Vec::from_iter((0..len).map(element)));
        Ok(Self {
            shape,
            a: matrix(m * k)?,
            b: matrix(k * n)?,
            c: dev.zeros(m * n)?,
        })
    }

    fn launch(&self) -> impl Fn(Variant) -> Launch + Copy + use<> {
        let [m, n, _] = self.shape;
        move |v| Launch::new((n.div_ceil(v.COLUMNS), m.div_ceil(v.ROWS)), (16, 16))
    }

    /// The median time in microseconds. It also checks a sample of the product.
    fn time(
        &mut self,
        dev: &Device,
        launch: impl Fn() -> TunedLaunch<'static, Variant>,
    ) -> Result<f64> {
        let (stream, [m, n, k]) = (dev.new_stream()?, self.shape.map(|side| side as i32));
        stream.fill(&mut self.c, f32::NAN)?;
        // SAFETY: the matrices have these sizes, and the kernel keeps to them.
        let mut run =
            || unsafe { sgemm(&stream, launch(), &mut self.c, &self.a, &self.b, m, n, k) };
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            // An untimed launch tunes, and keeps the device busy while the next is queued.
            run()?;
            let start = stream.record_event()?;
            run()?;
            times.push(stream.record_event()?.elapsed_since(&start)?);
        }
        times.sort();

        let (n, k) = (n as usize, k as usize);
        for (at, found) in self.c.to_vec()?.into_iter().enumerate().step_by(4099) {
            let terms = (0..k).map(|i| element(at / n * k + i) * element(i * n + at % n));
            assert_eq!(
                found,
                terms.sum::<f32>(),
                "element {at} of {:?}",
                self.shape
            );
        }
        Ok(times[ROUNDS / 2].as_secs_f64() * 1e6)
    }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn main() -> Result<()> {
    let dev = kernels::best_device()?;
    let mut rows = Vec::new();
    for shape in SHAPES {
        let shape = shape.map(|side| match dev.kind() {
            DeviceKind::Cpu if side > 64 => side / CPU_DIVISOR,
            _ => side,
        });
        let mut problem = Problem::new(&dev, shape)?;
        let launch = problem.launch();
        let mut pinned = [0.0; Variant::ALL.len()];
        for (time, variant) in pinned.iter_mut().zip(Variant::ALL) {
            *time = problem.time(&dev, || variant.pinned(launch(variant)))?;
        }
        rows.push((
            shape,
            pinned,
            problem.time(&dev, || Variant::fastest(shape, launch))?,
        ));
    }

    let fastest = |times: [f64; Variant::ALL.len()]| {
        (0..times.len())
            .min_by(|a, b| times[*a].total_cmp(&times[*b]))
            .unwrap_or(0)
    };
    let single = fastest(from_fn(|at| {
        geometric_mean(rows.iter().map(|row| row.1[at]))
    }));
    println!(
        "{dev}\n\n| Shape | Best variant | {}, us | Tuned, us | Gain |\n|---|---|--:|--:|--:|",
        Variant::ALL[single]
    );
    for ([m, n, k], pinned, tuned) in &rows {
        let (best, fixed) = (Variant::ALL[fastest(*pinned)], pinned[single]);
        println!(
            "| {m} x {n} x {k} | {best} | {fixed:.0} | {tuned:.0} | {:.2} |",
            fixed / tuned
        );
    }
    let gain = geometric_mean(rows.iter().map(|(_, pinned, tuned)| pinned[single] / tuned));
    println!("| **Geometric mean** | | | | **{gain:.2}** |");
    Ok(())
}
