//! Host time per launch, and graphs.

use crate::kernels::blas;
use crate::{Result, race, seconds};
use cudarc::driver::{CudaStream, LaunchConfig, PushKernelArg, sys};
use gpu_runtime::{Buffer, Device, Launch, Queue};
use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

const LEN: usize = 256;
/// Few enough that the driver's queue never fills, which would time the GPU instead.
const BATCH: usize = 500;

fn saxpy(queue: &dyn Queue, y: &mut Buffer<f32>, x: &Buffer<f32>) -> gpu_runtime::Result<()> {
    // SAFETY: both buffers hold `LEN` elements.
    unsafe { blas::saxpy(queue, Launch::for_len(LEN), y, x, 1.0, LEN as i32) }
}

/// The seconds that one of a batch of calls takes.
fn each(mut call: impl FnMut() -> Result) -> Result<f64> {
    Ok(seconds(|| (0..BATCH).try_for_each(|_| call()))? / BATCH as f64)
}

pub fn beside_the_driver(dev: &Device, theirs: &Arc<CudaStream>) -> Result {
    let ptx = (blas::MODULE
        .assembly(dev.target())
        .or_else(|| blas::MODULE.assembly("sm_75")))
    .ok_or("no PTX was built")?;
    let function = (theirs.context().load_module(ptx.into())?).load_function("saxpy")?;
    let (their_x, mut their_y) = (
        theirs.alloc_zeros::<f32>(LEN)?,
        theirs.alloc_zeros::<f32>(LEN)?,
    );
    let (x, mut y) = (dev.upload(&[1.0; LEN])?, dev.zeros(LEN)?);
    let (mut a, mut n) = (1.0f32, LEN as i32);
    let mut pointers = [y.device_ptr(), x.device_ptr()];
    let mut values: [*mut c_void; 4] = [
        (&raw mut pointers[0]).cast(),
        (&raw mut pointers[1]).cast(),
        (&raw mut a).cast(),
        (&raw mut n).cast(),
    ];
    let raw = dev.default_stream()?.raw_handle().ok_or("no raw stream")?;
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (LEN as u32, 1, 1),
        shared_mem_bytes: 0,
    };
    let handle = function.cu_function();
    let settled = |time: f64| Ok(dev.synchronize().map(|()| time)?);

    let mut bare = || {
        settled(each(|| {
            let (threads, values, extra) = (LEN as u32, values.as_mut_ptr(), ptr::null_mut());
            // SAFETY: these are saxpy's arguments, and the buffers are idle but for this stream.
            let status = unsafe {
                sys::cuLaunchKernel(handle, 1, 1, 1, threads, 1, 1, 0, raw.cast(), values, extra)
            };
            Ok(status.result()?)
        })?)
    };
    let mut ours = || settled(each(|| Ok(saxpy(dev, &mut y, &x)?))?);
    let mut cudarc = || {
        let time = each(|| {
            let mut launch = theirs.launch_builder(&function);
            launch
                .arg(&mut their_y)
                .arg(&their_x)
                .arg(&1.0f32)
                .arg(&(LEN as i32));
            // SAFETY: these are saxpy's arguments.
            unsafe { launch.launch(config)? };
            Ok(())
        })?;
        theirs.synchronize()?;
        Ok(time)
    };
    let rounds = 300;
    race(
        "host time per launch",
        rounds,
        &mut [
            ("cuLaunchKernel", &mut bare),
            ("gpu-runtime", &mut ours),
            ("cudarc", &mut cudarc),
        ],
    )?;
    assert_eq!(y.to_vec()?, [(2 * (rounds + 1) * BATCH) as f32; LEN]);
    Ok(())
}

pub fn alone(dev: &Device) -> Result {
    let (x, y) = (dev.upload(&[1.0; LEN])?, RefCell::new(dev.zeros(LEN)?));
    let launch = |queue: &dyn Queue| saxpy(queue, &mut y.borrow_mut(), &x);
    let batch = |queue: &dyn Queue| (0..BATCH).try_for_each(|_| launch(queue));
    let graph = dev.record_graph(|recorder| batch(recorder))?;
    let to_the_end = |work: &dyn Fn() -> gpu_runtime::Result<()>| {
        seconds(|| Ok(work().and_then(|()| dev.synchronize())?))
    };
    const ROUNDS: usize = 40;
    for repeats in [1, 20] {
        let time = |work: &dyn Fn() -> gpu_runtime::Result<()>| {
            Ok(to_the_end(&|| (0..repeats).try_for_each(|_| work()))? / f64::from(repeats))
        };
        race(
            &format!("{BATCH} launches to their end, {repeats} in a row"),
            ROUNDS,
            &mut [
                ("replayed", &mut || time(&|| graph.replay(dev))),
                ("launched", &mut || time(&|| batch(dev))),
            ],
        )?;
    }
    let host_only = |work: &dyn Fn() -> gpu_runtime::Result<()>| {
        let time = seconds(|| Ok(work()?))?;
        Ok(dev.synchronize().map(|()| time)?)
    };
    race(
        &format!("{BATCH} launches, host time"),
        ROUNDS,
        &mut [
            ("replayed", &mut || host_only(&|| graph.replay(dev))),
            ("launched", &mut || host_only(&|| batch(dev))),
        ],
    )?;
    let launches = 2 * (ROUNDS + 1) * (1 + 20 + 1) * BATCH;
    assert_eq!(y.borrow().to_vec()?, [launches as f32; LEN]);
    race(
        "small things",
        20,
        &mut [
            ("launch and wait", &mut || {
                each(|| Ok(launch(dev).and_then(|()| dev.synchronize())?))
            }),
            ("allocate and drop", &mut || {
                let stream = dev.default_stream()?;
                // SAFETY: it is never read.
                each(|| Ok(unsafe { stream.uninit::<f32>(1 << 20) }.map(drop)?))
            }),
        ],
    )
}
