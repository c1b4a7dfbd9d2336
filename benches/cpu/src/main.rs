//! Times the CPU back end beside PoCL and rayon, and checks all three against each other.
//!
//! `POCL_PYTHON` names a Python that has pyopencl and PoCL. Without it, that column is left out.
//! Arguments, if any, choose kernels by name. `--one-thread` takes each contender's CPU time on one thread.
//!
//! The one argument `decode` times GPT-2 beside numpy instead, with `NUMPY_PYTHON` or `python3`.

mod cases;
mod clock;
mod decode;
mod mma;
mod pocl;

use cases::{CASES, Case};
use clock::Clock;
use gpu_runtime::{Device, Launch};
use pocl::Pocl;
use std::time::{Duration, Instant};

mod kernels {
    gpu_runtime::include_kernels!();
}

type Failure = Box<dyn std::error::Error>;

const ROUNDS: usize = 15;

fn main() -> Result<(), Failure> {
    let mut chosen: Vec<String> = std::env::args().skip(1).collect();
    if chosen == ["decode"] {
        return decode::main();
    }
    let clock = match chosen.extract_if(.., |it| it == "--one-thread").count() {
        0 => Clock::Wall,
        // SAFETY: there is no other thread yet.
        _ => unsafe { Clock::for_one_thread() },
    };
    let dev = Device::open("cpu")?;
    println!("| Kernel | Ours, ms | PoCL, ms | Ours / PoCL | rayon, ms | Ours / rayon |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for case in CASES
        .iter()
        .filter(|case| chosen.is_empty() || chosen.iter().any(|name| name == case.name))
    {
        let (ours, pocl, rayon) = measure(&dev, case, clock)?;
        let peer = |peer: f64| format!("{:.1} | {:.2}", peer * 1e3, ours / peer);
        println!(
            "| {} | {:.1} | {} | {} |",
            case.name,
            ours * 1e3,
            pocl.map_or("- | -".into(), peer),
            peer(rayon)
        );
        ratios.extend(pocl.map(|pocl| (ours / pocl).ln()));
    }
    if !ratios.is_empty() {
        println!(
            "\nGeometric mean of ours / PoCL: {:.2}",
            (ratios.iter().sum::<f64>() / ratios.len() as f64).exp()
        );
    }
    let (mma, tiled) = mma::measure(&dev, clock)?;
    println!(
        "A bf16 product by mma.sync: {:.1} ms, or {:.2} times tiled_product",
        mma * 1e3,
        mma / tiled
    );
    for blocks in [1, 4] {
        println!(
            "A launch of {blocks} x 64 threads, with its synchronisation: {:.2} us",
            tiny_launch(&dev, blocks)? * 1e6
        );
    }
    Ok(())
}

/// The median seconds of ours, PoCL and rayon, which take turns.
fn measure(dev: &Device, case: &Case, clock: Clock) -> Result<(f64, Option<f64>, f64), Failure> {
    let mut rng = fastrand::Rng::with_seed(1);
    let [a, b]: [Vec<f32>; 2] = std::array::from_fn(|_| (0..case.len).map(|_| rng.f32()).collect());
    let (on_a, on_b, mut on_out) = (
        dev.upload(&a)?,
        dev.upload(&b)?,
        dev.zeros::<f32>(case.len)?,
    );
    let mut expected = vec![0.0; case.len];
    let python = std::env::var_os("POCL_PYTHON");
    let mut pocl = python
        .map(|python| Pocl::start(&python, case, &a, &b))
        .transpose()?;

    let (mut ours, mut theirs, mut rayon) = (Vec::new(), Vec::new(), Vec::new());
    // Lets the threads of the one before stop spinning.
    let rested_start = || {
        std::thread::sleep(Duration::from_millis(3));
        clock.seconds()
    };
    for _ in 0..ROUNDS {
        let start = rested_start();
        // SAFETY: each case's shape keeps its kernel within three arrays of `len` elements.
        unsafe {
            (case.stub)(
                dev,
                Launch::new(case.grid, case.block),
                &mut on_out,
                &on_a,
                &on_b,
                case.n as i32,
            )?
        };
        dev.synchronize()?;
        ours.push(clock.seconds() - start);

        let start = rested_start();
        (case.rayon)(&mut expected, &a, &b, case.n);
        rayon.push(clock.seconds() - start);

        rested_start();
        theirs.extend(pocl.as_mut().map(|it| it.time(clock)).transpose()?);
    }
    check(case, "our", &on_out.to_vec()?, &expected)?;
    if let Some(pocl) = pocl {
        check(case, "PoCL's", &pocl.finish()?, &expected)?;
    }
    Ok((
        median(ours),
        (!theirs.is_empty()).then(|| median(theirs)),
        median(rayon),
    ))
}

fn check(case: &Case, whose: &str, got: &[f32], expected: &[f32]) -> Result<(), Failure> {
    let agrees = got.len() == expected.len()
        && got
            .iter()
            .zip(expected)
            .all(|(x, y)| (x - y).abs() <= 1e-4 * y.abs());
    if agrees {
        Ok(())
    } else {
        Err(format!("{whose} {} gives wrong results", case.name).into())
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn tiny_launch(dev: &Device, blocks: u32) -> Result<f64, Failure> {
    let len = 64 * blocks as usize;
    let (input, mut out) = (dev.zeros::<f32>(len)?, dev.zeros::<f32>(len)?);
    let mut times = Vec::new();
    for _ in 0..20_000 {
        let start = Instant::now();
        // SAFETY: one element for each thread.
        unsafe {
            kernels::suite::saxpy(
                dev,
                Launch::new(blocks, 64),
                &mut out,
                &input,
                &input,
                len as i32,
            )?
        };
        dev.synchronize()?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(median(times))
}
