//! Times the runtime's own costs. On an NVIDIA GPU, the bare driver and cudarc run beside it.

mod launches;
mod transfers;

mod kernels {
    gpu_runtime::include_kernels!();
}

use gpu_runtime::{Device, DeviceKind, Launch};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One way to do a job. It returns the seconds that count.
type Contender<'a> = &'a mut dyn FnMut() -> Result<f64>;

fn seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// Runs the contenders in turn, and gives each one's median.
fn medians(rounds: usize, contenders: &mut [Contender<'_>]) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for round in 0..=rounds {
        for offset in 0..contenders.len() {
            // Rotating the order gives no contender a warmer cache than the others.
            let index = (round + offset) % contenders.len();
            let sample = contenders[index]()?;
            // The first round warms up.
            samples[index].extend((round > 0).then_some(sample));
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    };
    Ok(samples.into_iter().map(median).collect())
}

/// Prints each contender's median and its ratio to the first.
fn race(title: &str, rounds: usize, contenders: &mut [(&str, Contender<'_>)]) -> Result {
    let works = contenders.iter_mut().map(|(_, work)| work as Contender<'_>);
    let medians = medians(rounds, &mut Vec::from_iter(works))?;
    println!("{title}");
    for ((name, _), median) in contenders.iter().zip(&medians) {
        let ratio = median / medians[0];
        println!("  {name:<28} {:>12.3} us  {ratio:>6.3}", median * 1e6);
    }
    Ok(())
}

fn first_launch() -> Result<Device> {
    let start = Instant::now();
    let dev = kernels::best_device()?;
    let opened = start.elapsed();
    let (x, mut y) = (dev.zeros(1)?, dev.zeros(1)?);
    // SAFETY: both buffers hold one element.
    unsafe { kernels::blas::saxpy(&dev, Launch::for_len(1), &mut y, &x, 1.0, 1)? };
    dev.synchronize()?;
    let launched = start.elapsed() - opened;
    let saxpy = kernels::blas::MODULE.kernel("saxpy")?;
    let has_cubin = (saxpy.resources(dev.target())).is_some_and(|it| it.registers.is_some());
    println!("{dev}, {}", dev.driver());
    println!("opened in {opened:.2?}; first launch done {launched:.2?} later; cubin: {has_cubin}");
    Ok(dev)
}

fn main() -> Result {
    let dev = first_launch()?;
    if dev.kind() == DeviceKind::Cuda {
        let context = cudarc::driver::CudaContext::new(dev.name()["cuda:".len()..].parse()?)?;
        let stream = context.new_stream()?;
        launches::beside_the_driver(&dev, &stream)?;
        transfers::beside_cudarc(&dev, &stream)?;
    }
    launches::alone(&dev)
}
