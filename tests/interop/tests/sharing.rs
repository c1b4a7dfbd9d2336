//! Needs an NVIDIA GPU. Without one, the tests show as ignored.

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaStream};
use gpu_runtime::cudarc_0_19::{adopt_stream, lend, lend_mut};
use gpu_runtime::{Device, DeviceRead, DeviceWrite, ErrorKind, Launch, Queue, Stream};
use interop_tests::kernels::layers;
use libtest_mimic::{Arguments, Failed, Trial};
use std::sync::Arc;

type Case = fn(&Arc<CudaStream>, &Stream) -> Result<(), Failed>;

fn slow_add(
    queue: &dyn Queue,
    y: &mut dyn DeviceWrite<u32>,
    x: &dyn DeviceRead<u32>,
) -> gpu_runtime::Result<()> {
    // SAFETY: every buffer here holds 4 elements.
    unsafe { layers::slow_add(queue, Launch::new(1, 4), y, x, 20_000_000) }
}

fn their_slices_are_ordered_on_their_other_streams(
    theirs: &Arc<CudaStream>,
    stream: &Stream,
) -> Result<(), Failed> {
    let other = theirs.context().new_stream()?;
    let mut x = other.clone_htod(&[1u32, 2, 3, 4])?;
    let mut y = other.alloc_zeros::<u32>(8)?;
    slow_add(stream, &mut y.slice_mut(4..), &x)?;
    slow_add(stream, &mut y.slice_mut(..4), &x.slice(..))?;
    other.memset_zeros(&mut x)?;
    drop(x);
    assert_eq!(other.clone_dtoh(&y)?, [1, 2, 3, 4, 1, 2, 3, 4]);
    Ok(())
}

fn loans_are_ordered_on_our_other_streams(
    theirs: &Arc<CudaStream>,
    stream: &Stream,
) -> Result<(), Failed> {
    let dev = stream.device();
    let (x, mut y, mut z) = (dev.upload(&[5, 6, 7, 8])?, dev.zeros(4)?, dev.zeros(4)?);
    slow_add(dev, &mut y, &x)?;
    lend(stream, &y, |y| {
        lend_mut(stream, &mut z, |z| theirs.memcpy_dtod(y, z))
    })???;
    slow_add(dev, &mut z, &x)?;
    let unrelated = theirs.context().new_stream()?;
    assert_eq!(
        lend(stream, &z, |z| unrelated.clone_dtoh(z))??,
        [10, 12, 14, 16]
    );
    Ok(())
}

fn launches_work_in_their_capture(theirs: &Arc<CudaStream>, stream: &Stream) -> Result<(), Failed> {
    let dev = stream.device();
    layers::MODULE.load(dev)?;
    let (mut x, mut y) = (dev.upload(&[1, 2, 3, 4])?, dev.zeros(4)?);
    // Still in flight on another stream when the capture starts.
    slow_add(dev, &mut y, &x)?;
    theirs.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
    slow_add(stream, &mut y, &x)?;
    slow_add(stream, &mut y, &x)?;
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    let graph = theirs.end_capture(flags)?.ok_or("nothing was captured")?;
    graph.launch()?;
    graph.launch()?;
    assert_eq!(y.to_vec()?, [5, 10, 15, 20]);

    // A replay that we never see still reports its failed assertion.
    stream.fill(&mut x, 13)?;
    graph.launch()?;
    assert_eq!(
        stream.synchronize().unwrap_err().kind(),
        ErrorKind::KernelFailed
    );
    Ok(())
}

fn their_default_stream_can_be_adopted(_: &Arc<CudaStream>, _: &Stream) -> Result<(), Failed> {
    let theirs = CudaContext::new(0)?.default_stream();
    let (x, mut y) = (
        theirs.clone_htod(&[1u32; 4])?,
        theirs.clone_htod(&[2u32; 4])?,
    );
    slow_add(&adopt_stream(&theirs)?, &mut y, &x)?;
    assert_eq!(theirs.clone_dtoh(&y)?, [3; 4]);
    Ok(())
}

fn their_other_context_may_be_current(_: &Arc<CudaStream>, stream: &Stream) -> Result<(), Failed> {
    let dev = stream.device();
    let (x, mut y) = (dev.upload(&[1; 4])?, dev.zeros(4)?);
    slow_add(dev, &mut y, &x)?;
    let other = CudaContext::new_non_primary(0, 0)?;
    other.bind_to_thread()?;
    slow_add(dev, &mut y, &x)?;
    assert_eq!(y.to_vec()?, [2; 4]);
    assert_eq!(
        cudarc::driver::result::ctx::get_current()?,
        Some(other.cu_ctx())
    );
    assert!(adopt_stream(&other.default_stream()).is_err());
    // Now no context is current.
    drop(other);
    slow_add(dev, &mut y, &x)?;
    assert_eq!(y.to_vec()?, [3; 4]);
    Ok(())
}

fn misuse_is_an_error(theirs: &Arc<CudaStream>, stream: &Stream) -> Result<(), Failed> {
    let (dev, slice) = (stream.device(), theirs.alloc_zeros::<u32>(4)?);
    let mut y = dev.zeros(4)?;
    let text = |result: gpu_runtime::Result<()>| result.unwrap_err().to_string();
    assert!(text(slow_add(dev, &mut y, &slice)).contains("adopt_stream"));
    assert!(
        text(
            dev.record_graph(|it| slow_add(it, &mut y, &slice))
                .map(drop)
        )
        .contains("alive")
    );
    let per_thread = theirs.context().per_thread_stream();
    assert!(text(adopt_stream(&per_thread).map(drop)).contains("per-thread"));
    // This context value has one stream, so it would record no event for the slice's other users.
    let unmanaged = adopt_stream(&CudaContext::new(0)?.default_stream())?;
    assert!(text(slow_add(&unmanaged, &mut y, &slice)).contains("different `CudaContext`"));
    Ok(())
}

macro_rules! named {
    ($($case:ident),* $(,)?) => { [$((stringify!($case), $case as Case)),*] };
}

fn main() -> std::process::ExitCode {
    let is_absent = Device::open("cuda:0").is_err();
    let cases = named![
        their_slices_are_ordered_on_their_other_streams,
        loans_are_ordered_on_our_other_streams,
        launches_work_in_their_capture,
        their_default_stream_can_be_adopted,
        their_other_context_may_be_current,
        misuse_is_an_error,
    ];
    let trials = cases.map(|(name, case)| {
        let run = move || {
            let theirs = CudaContext::new(0)?.new_stream()?;
            case(&theirs, &adopt_stream(&theirs)?)
        };
        Trial::test(name, run).with_ignored_flag(is_absent)
    });
    let mut arguments = Arguments::from_args();
    // A capture in global mode forbids much on other threads.
    arguments.test_threads = Some(1);
    libtest_mimic::run(&arguments, trials.into()).exit_code()
}
