//! Copies between a `Vec` and the device, each timed to its end.

use crate::{Result, medians, seconds};
use cudarc::driver::CudaStream;
use gpu_runtime::Device;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Long enough for the runtime's helper threads to fall asleep, as they do between a program's copies.
const PAUSE: Duration = Duration::from_micros(80);
/// How many uploads follow each other before one wait, as when a launch has several inputs.
const BURST: usize = 4;

/// Four to each doubling where the way of copying changes.
fn sizes() -> impl Iterator<Item = usize> {
    let fine = (14..24).flat_map(|power| (4..8).map(move |quarters| quarters << (power - 2)));
    let small = [64, 1 << 10, 4 << 10, 8 << 10].into_iter();
    small.chain(fine).chain([16 << 20, 64 << 20, 256 << 20])
}

fn label(bytes: usize) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

fn after_pause(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    while start.elapsed() < PAUSE {}
    seconds(work)
}

/// Prints a table in microseconds.
pub fn beside_cudarc(dev: &Device, theirs: &Arc<CudaStream>) -> Result {
    println!(
        "| Size | Upload | cudarc | Download to a slice | cudarc | `to_vec` | cudarc \
         | {BURST} uploads | cudarc |"
    );
    let stream = dev.default_stream()?;
    for bytes in sizes() {
        let data: Vec<u32> = (0..bytes as u32 / 4)
            .map(|i| i.wrapping_mul(0x9e37_79b9))
            .collect();
        let rounds = ((128 << 20) / bytes).clamp(7, 200);
        let (mut buffer, mut slice) = (dev.zeros(data.len())?, theirs.alloc_zeros(data.len())?);
        let mut uploads = |count: usize| {
            let mut upload = || {
                after_pause(|| {
                    (0..count).try_for_each(|_| buffer.copy_from_slice(&data))?;
                    Ok(stream.synchronize()?)
                })
            };
            let mut their_upload = || {
                after_pause(|| {
                    (0..count).try_for_each(|_| theirs.memcpy_htod(&data, &mut slice))?;
                    Ok(theirs.synchronize()?)
                })
            };
            medians(rounds, &mut [&mut upload, &mut their_upload])
        };
        let (single, burst) = (uploads(1)?, uploads(BURST)?);

        let (mut ours, mut their) = (vec![0; data.len()], vec![0; data.len()]);
        let mut download = || after_pause(|| Ok(buffer.copy_to_slice(&mut ours)?));
        let mut their_download = || {
            after_pause(|| {
                theirs.memcpy_dtoh(&slice, &mut their)?;
                Ok(theirs.synchronize()?)
            })
        };
        let into_slice = medians(rounds, &mut [&mut download, &mut their_download])?;
        assert!(ours == data && their == data);

        // The old vector is dropped outside the timing.
        let to_vec = |fetch: &dyn Fn() -> Result<Vec<u32>>| {
            let mut fetched = Vec::new();
            after_pause(|| fetch().map(|values| fetched = values))
        };
        let into_vec = medians(
            rounds,
            &mut [&mut || to_vec(&|| Ok(buffer.to_vec()?)), &mut || {
                to_vec(&|| Ok(theirs.clone_dtoh(&slice)?))
            }],
        )?;

        let times = [single, into_slice, into_vec, burst].concat();
        let cells = times.iter().map(|time| format!(" {:.1} |", time * 1e6));
        println!("| {} |{}", label(bytes), String::from_iter(cells));
    }
    Ok(())
}
