//! Tests that need the process and the device to themselves, so they run one at a time.

use conformance::kernels::runtime as k;
use gpu_runtime::{Buffer, Device, DevicePtr, ErrorKind, Launch, PinnedBuffer, Result, Stream};
use libtest_mimic::{Arguments, Trial};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::pin::pin;
use std::sync::atomic::{AtomicIsize, AtomicU32, Ordering::SeqCst};
use std::task::{Context, Waker};

struct Counting;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });
thread_local!(static LARGEST_GRANTED: Cell<usize> = const { Cell::new(usize::MAX) });

// SAFETY: it refuses a call, or passes it on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_GRANTED.get() {
            return std::ptr::null_mut();
        }
        LIVE_BYTES.fetch_add(layout.size() as isize, SeqCst);
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's conditions are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, SeqCst);
        // SAFETY: the caller's conditions are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn mix(stream: &Stream, y: &mut Buffer<u32>, x: &Buffer<u32>) -> Result<()> {
    // SAFETY: every buffer here holds an element.
    unsafe { k::mix(stream, Launch::new(1, 1), y, x, 1, 1) }
}

/// Holds up a stream until it is dropped.
struct Gate(PinnedBuffer<u32>);

impl Gate {
    fn close(stream: &Stream) -> Result<Self> {
        let flag = stream.device().pinned(1)?;
        // SAFETY: it holds one element.
        unsafe { k::hold(stream, Launch::new(1, 1), &flag)? };
        Ok(Self(flag))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // SAFETY: pinned memory has one address for host and device, and the kernel only polls it.
        unsafe { AtomicU32::from_ptr(self.0.device_ptr().address() as _) }.store(1, SeqCst);
    }
}

fn launches_are_asynchronous_and_ordered_by_their_buffers(dev: &Device) -> Result<()> {
    k::MODULE.load(dev)?;
    let [held, dependent, free] = [dev.new_stream()?, dev.new_stream()?, dev.new_stream()?];
    let (x, mut y, mut z) = (dev.upload(&[10])?, dev.zeros(1)?, dev.zeros(1)?);
    let mut apart = dev.zeros(1)?;
    let temporary = dev.upload(&[20])?;
    // Fills the pool, since a driver may wait for the device when it allocates.
    drop((dev.zeros::<u32>(1)?.to_vec()?, dev.synchronize()?));

    let gate = Gate::close(&held)?;
    mix(&held, &mut y, &temporary)?;
    mix(&held, &mut y, &x)?;
    drop(temporary);
    mix(&dependent, &mut z, &y)?;
    let after = dependent.record_event()?;
    let mut completion = pin!(dependent.completion());

    // Reading beside another reader waits for nothing, and neither does new memory.
    mix(&free, &mut apart, &x)?;
    mix(&free, &mut apart, &free.upload(&[30])?)?;
    assert_eq!(apart.to_vec()?, [11 * 3 + 31]);
    assert!(!after.is_complete()?);
    assert!(
        completion
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    );

    drop(gate);
    assert_eq!(z.to_vec()?, [21 * 3 + 11 + 1]);
    Ok(())
}

fn a_launch_stays_off_the_heap(dev: &Device) -> Result<()> {
    let (stream, x, mut y) = (dev.new_stream()?, dev.zeros(1)?, dev.zeros(1)?);
    k::MODULE.load(dev)?;
    let mut allocations = || {
        let gate = Gate::close(&stream)?;
        let before = ALLOCATIONS.get();
        for _ in 0..100 {
            mix(&stream, &mut y, &x)?;
            // SAFETY: it holds one element.
            unsafe { k::count_below(&stream, Launch::new(1, 1), &mut y, u32::MAX)? };
        }
        let made = ALLOCATIONS.get() - before;
        drop(gate);
        stream.synchronize().map(|()| made)
    };
    // The CPU's queue grows to its depth once.
    allocations()?;
    allocations()?;
    assert_eq!(allocations()?, 0);
    Ok(())
}

fn a_million_launches_and_allocations_leave_memory_flat(dev: &Device) -> Result<()> {
    let streams = [dev.new_stream()?, dev.new_stream()?];
    let (mut y, mut expected) = (dev.zeros(1)?, 0u32);
    let mut run = |count: usize| {
        for i in 0..count {
            let stream = &streams[i / 1000 % 2];
            mix(stream, &mut y, &stream.zeros(1 + i % 7 * 100)?)?;
            expected = expected.wrapping_mul(3).wrapping_add(1);
        }
        // Measured with work in flight, since a wait would let the runtime tidy up.
        Result::Ok((LIVE_BYTES.load(SeqCst), dev.free_memory()?))
    };
    let (host, free) = run(50_000)?;
    let (later_host, later_free) = run(950_000)?;
    // One leaked byte a launch would show.
    assert!(
        later_host - host < 512 << 10,
        "{host} bytes grew to {later_host}"
    );
    assert!(
        dev.is_cpu() || later_free >= free,
        "{free} free bytes fell to {later_free}"
    );
    assert_eq!(y.to_vec()?, [expected]);
    Ok(())
}

fn a_host_without_memory_is_an_error(dev: &Device) -> Result<()> {
    // Its padding is zeroed in a copy.
    let values = vec![conformance::kernels::sets::Padded::default(); 1 << 16];
    let mut buffer = dev.upload(&values)?;
    LARGEST_GRANTED.set(1 << 20);
    let results = [buffer.copy_from_slice(&values), buffer.to_vec().map(drop)];
    LARGEST_GRANTED.set(usize::MAX);
    for result in results {
        assert!(matches!(
            result.unwrap_err().kind(),
            ErrorKind::OutOfMemory { .. }
        ));
    }
    Ok(())
}

/// Ruins the device for the process, so it comes last.
fn a_fault_makes_every_call_an_error(dev: &Device) -> Result<()> {
    let (stream, x, mut y) = (dev.new_stream()?, dev.zeros(1)?, dev.zeros(1)?);
    let graph = dev.record_graph(|recorder| recorder.fill(&mut y, 1))?;
    // SAFETY: a GPU catches this write to an unmapped page.
    unsafe {
        k::mix(
            &stream,
            Launch::new(1, 1),
            &mut DevicePtr::new(256),
            &x,
            0,
            1,
        )?
    };
    for result in [
        stream.synchronize(),
        dev.synchronize(),
        mix(&stream, &mut y, &x),
        graph.replay(dev),
        x.to_vec().map(drop),
        dev.upload(&[1]).map(drop),
        dev.new_stream().map(drop),
        stream.record_event().map(drop),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DeviceLost);
        assert!(error.to_string().contains("`mix`"), "{error}");
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for name in ["cpu", "cuda:0", "hip:0"] {
        let opened = Device::open(name);
        let device = (opened.clone()).and_then(|it| k::MODULE.load(&it).map(|()| it));
        let is_absent =
            opened.is_err() || (device.as_ref()).is_err_and(|it| it.kind() == ErrorKind::NoImage);
        let mut add = |case: &str, body: fn(&Device) -> Result<()>| {
            let device = device.clone();
            let trial = Trial::test(format!("{name}::{case}"), move || Ok(body(&device?)?));
            trials.push(trial.with_ignored_flag(is_absent));
        };
        macro_rules! add {
            ($($case:ident),*) => { $(add(stringify!($case), $case);)* };
        }
        add!(
            launches_are_asynchronous_and_ordered_by_their_buffers,
            a_launch_stays_off_the_heap,
            a_host_without_memory_is_an_error,
            a_million_launches_and_allocations_leave_memory_flat
        );
        // Elsewhere a wild write ends the process.
        if name == "cuda:0" {
            add!(a_fault_makes_every_call_an_error);
        }
    }
    let mut arguments = Arguments::from_args();
    arguments.test_threads = Some(1);
    libtest_mimic::run(&arguments, trials).exit_code()
}
