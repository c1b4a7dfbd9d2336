//! Streams, events, graphs, and who hears of a failure.

use conformance::kernels::runtime as k;
use gpu_runtime::{Buffer, Device, DeviceRead, DeviceWrite, ErrorKind, Launch, Queue, Result};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake};
use std::thread;

cases![
    events_time_the_work_between_them,
    completion_can_be_awaited,
    work_outlives_its_stream_and_buffers,
    graphs_are_ordered_and_keep_buffers_alive,
    graphs_print_and_assert,
    parallel_captures_do_not_mix,
    a_failure_goes_to_its_thread,
    a_failure_follows_the_buffer,
];

fn mix(queue: &dyn Queue, y: &mut dyn DeviceWrite<u32>, x: &dyn DeviceRead<u32>) -> Result<()> {
    // SAFETY: every buffer here holds one element.
    unsafe { k::mix(queue, Launch::for_len(1), y, x, 0, 1) }
}

fn announce(queue: &dyn Queue, value: &Buffer<u32>) -> Result<()> {
    // SAFETY: it holds one element.
    unsafe { k::announce(queue, Launch::new(1, 1), value) }
}

fn block_on<F: Future>(future: F) -> F::Output {
    struct Unpark(thread::Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Arc::new(Unpark(thread::current())).into();
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

fn events_time_the_work_between_them(dev: &Device) -> Result<()> {
    let (stream, host_start) = (dev.new_stream()?, std::time::Instant::now());
    let start = stream.record_event()?;
    stream.zeros::<u8>(1 << 20)?;
    let end = stream.record_event()?;
    let elapsed = end.elapsed_since(&start)?;
    assert!(!elapsed.is_zero() && elapsed <= host_start.elapsed());
    assert!(end.is_complete()? && start.elapsed_since(&end)?.is_zero());
    Ok(())
}

fn completion_can_be_awaited(dev: &Device) -> Result<()> {
    let stream = dev.new_stream()?;
    let (fine, unlucky) = (stream.upload(&[1])?, stream.upload(&[13])?);
    let event = stream.record_event()?;
    let completion = stream.completion();
    thread::spawn(|| block_on(completion)).join().unwrap()?;
    assert!(event.is_complete()?);
    announce(&stream, &unlucky)?;
    drop(stream.completion());
    assert_eq!(
        block_on(stream.completion()).unwrap_err().kind(),
        ErrorKind::KernelFailed
    );
    block_on(stream.completion())?;
    assert_eq!(fine.to_vec()?, [1]);
    Ok(())
}

fn work_outlives_its_stream_and_buffers(dev: &Device) -> Result<()> {
    let (mut y, mut expected) = (dev.zeros(1)?, 0u32);
    for step in 0..40 {
        let stream = dev.new_stream()?;
        let x = stream.upload(&[step])?;
        mix(&stream, &mut y, &x)?;
        thread::spawn(|| drop((x, stream))).join().unwrap();
        expected = expected.wrapping_mul(3).wrapping_add(step);
    }
    assert_eq!(y.to_vec()?, [expected]);
    Ok(())
}

fn graphs_are_ordered_and_keep_buffers_alive(dev: &Device) -> Result<()> {
    let (mut x, mut y, mut wide) = (dev.upload(&[1])?, dev.zeros(1)?, dev.zeros::<f64>(5)?);
    let (mut scratch, constant) = (dev.zeros(1)?, dev.upload(&[100])?);
    let graph = dev.record_graph(|recorder| {
        recorder.copy(&mut scratch, &constant)?;
        mix(recorder, &mut scratch, &x)?;
        recorder.fill(&mut wide, 0.1)?;
        mix(recorder, &mut y, &scratch)
    })?;
    assert_eq!(y.to_vec()?, [0], "recording runs nothing");
    drop((scratch, constant));
    let _would_reuse_them = [dev.upload(&[7u32])?, dev.upload(&[7u32])?];
    graph.replay(&dev.new_stream()?)?;
    dev.new_stream()?.fill(&mut x, 2)?;
    graph.replay(dev)?;
    drop(graph);
    assert_eq!(
        (y.to_vec()?, wide.to_vec()?),
        (vec![301 * 3 + 302], vec![0.1; 5])
    );

    dev.record_graph(|_| Ok(()))?.replay(dev)?;
    let pinned = dev.pinned(1)?;
    let refused = dev.record_graph(|recorder| mix(recorder, &mut y, &pinned));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

fn graphs_print_and_assert(dev: &Device) -> Result<()> {
    let mut value = dev.upload(&[1])?;
    let graph = dev.record_graph(|recorder| announce(recorder, &value))?;
    let text = dev.capture_output(|| {
        graph.replay(dev)?;
        value.fill(2)?;
        graph.replay(&dev.new_stream()?)
    })?;
    assert_eq!(text, "1\n2\n");
    value.fill(13)?;
    let error = dev
        .capture_output(|| graph.replay(dev))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`announce`") && error.contains("*value != 13"),
        "{error}"
    );
    value.fill(3)?;
    assert_eq!(dev.capture_output(|| graph.replay(dev))?, "3\n");
    Ok(())
}

fn parallel_captures_do_not_mix(dev: &Device) -> Result<()> {
    let capture = |id: u32| {
        let value = dev.upload(&[id])?;
        let text = dev.capture_output(|| {
            (0..10).try_for_each(|_| announce(dev, &value))?;
            assert_eq!(
                dev.capture_output(|| announce(dev, &value))?,
                format!("{id}\n")
            );
            (0..10).try_for_each(|_| announce(dev, &value))
        })?;
        assert_eq!(text, format!("{id}\n").repeat(20));
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..6).map(|id| scope.spawn(move || capture(id))).collect();
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })
}

/// Runs `check` while another thread, which has made a failing launch, is alive. Returns what that
/// thread's own synchronisation then says.
fn beside_a_failure(
    dev: &Device,
    check: impl FnOnce(Buffer<u32>) -> Result<()>,
) -> Result<Result<()>> {
    let ((send, launched), (checked, wait)) = (mpsc::channel(), mpsc::channel::<()>());
    thread::scope(|scope| {
        let launcher = scope.spawn(move || {
            let mut count = dev.zeros(1)?;
            // SAFETY: it holds one element.
            unsafe { k::count_below(dev, Launch::new(1, 1), &mut count, 0)? };
            send.send(count).unwrap();
            let _ = wait.recv();
            dev.synchronize()
        });
        check(launched.recv().unwrap())?;
        drop(checked);
        Ok(launcher.join().unwrap())
    })
}

fn a_failure_goes_to_its_thread(dev: &Device) -> Result<()> {
    let own = beside_a_failure(dev, |_| {
        assert_eq!(dev.upload(&[5])?.to_vec()?, [5]);
        dev.synchronize()
    })?;
    assert!(own.unwrap_err().to_string().contains("*count < limit"));
    Ok(())
}

fn a_failure_follows_the_buffer(dev: &Device) -> Result<()> {
    beside_a_failure(dev, |count| {
        assert_eq!(count.to_vec().unwrap_err().kind(), ErrorKind::KernelFailed);
        Ok(())
    })?
}
