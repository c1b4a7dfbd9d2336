//! Times a product by `mma.sync` beside the suite's tiled one.

use crate::clock::Clock;
use crate::{Failure, ROUNDS, kernels, median};
use gpu_runtime::{Device, Launch};

const N: usize = 512;

/// The median seconds of each, which take turns.
pub fn measure(dev: &Device, clock: Clock) -> Result<(f64, f64), Failure> {
    // Small whole numbers, so that both products are exact.
    let mut rng = fastrand::Rng::with_seed(1);
    let [a, b]: [Vec<f32>; 2] =
        std::array::from_fn(|_| (0..N * N).map(|_| rng.i8(-8..8).into()).collect());
    let pair = |low: f32, high: f32| low.to_bits() >> 16 | high.to_bits();
    let indices = || (0..N * N).step_by(2);
    let rows = dev.upload(&Vec::from_iter(indices().map(|i| pair(a[i], a[i + 1]))))?;
    let in_column = |i: usize| b[i % N * N + i / N];
    let columns = dev.upload(&Vec::from_iter(
        indices().map(|i| pair(in_column(i), in_column(i + 1))),
    ))?;
    let (a, b) = (dev.upload(&a)?, dev.upload(&b)?);
    let (mut by_mma, mut by_tiles) = (dev.zeros::<f32>(N * N)?, dev.zeros::<f32>(N * N)?);

    let (side, mut mma, mut tiled) = (N as u32, Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (start, launch) = (clock.seconds(), Launch::new((side / 64, side / 64), 128));
        // SAFETY: the grid covers three matrices of this side.
        unsafe { kernels::mma::product(dev, launch, &mut by_mma, &rows, &columns, N as i32)? };
        dev.synchronize()?;
        mma.push(clock.seconds() - start);

        let (start, launch) = (
            clock.seconds(),
            Launch::new((side / 16, side / 16), (16, 16)),
        );
        // SAFETY: as above.
        unsafe { kernels::suite::tiled_product(dev, launch, &mut by_tiles, &a, &b, N as i32)? };
        dev.synchronize()?;
        tiled.push(clock.seconds() - start);
    }
    if by_mma.to_vec()? != by_tiles.to_vec()? {
        return Err("the product by mma gives wrong results".into());
    }
    Ok((median(mma), median(tiled)))
}
