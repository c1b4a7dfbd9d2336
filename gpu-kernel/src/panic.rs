//! Ends a thread that panics, and tells the host why.
//!
//! The handler alone would do. But every index has a way to panic, and through the handler each
//! would bring `core::fmt` into its kernel. So gpu-build puts the functions here in the place of those
//! that their symbols name, wherever the signatures agree. They have `core`'s messages, and leave the
//! numbers in them to the host.

use crate::primitives::primitives;
use crate::text::{Channel, Sink, report_channel};
use core::alloc::{GlobalAlloc, Layout};
use core::fmt::Arguments;
use core::panic::{Location, PanicInfo};
use gpu_abi::{first_number, second_number};

primitives! {
    safe fn report_launch() -> u64;
    unsafe fn report_panic(
        channel: *mut Channel, launch: u64, file: *const u8, file_len: usize, line: u32, first: u64, second: u64
    ) -> *mut u8;
    safe fn thread_exit() -> !;
}

/// The body of the `#[panic_handler]`.
#[inline(always)]
pub fn handle_panic(info: &PanicInfo<'_>) -> ! {
    let place = info.location().unwrap_or(Location::caller());
    formatted(format_args!("{}", info.message()), place)
}

#[inline(always)]
fn plain(message: &str, place: &Location<'_>, numbers: [usize; 2]) -> ! {
    // SAFETY: they are the launch's own.
    unsafe {
        record_plain(
            report_channel(),
            report_launch(),
            place,
            message,
            numbers[0],
            numbers[1],
        )
    };
    // On AMD this ends the whole wave, so it must come after the call that only one lane finishes.
    thread_exit()
}

#[inline(always)]
fn formatted(message: Arguments<'_>, place: &Location<'_>) -> ! {
    // SAFETY: they are the launch's own.
    unsafe { record_formatted(report_channel(), report_launch(), place, message) };
    thread_exit()
}

/// # Safety
/// `channel` and `launch` are this launch's.
#[cold]
#[inline(never)]
unsafe fn record_plain(
    channel: *mut Channel,
    launch: u64,
    place: &Location<'_>,
    message: &str,
    first: usize,
    second: usize,
) {
    // SAFETY: the caller vouches for the channel, and a `str` has as many bytes as it says.
    unsafe {
        if let Some(mut sink) = begin(channel, launch, place, [first, second]) {
            sink.append(message.as_ptr(), message.len());
        }
    }
}

/// # Safety
/// `channel` and `launch` are this launch's.
#[cold]
#[inline(never)]
unsafe fn record_formatted(
    channel: *mut Channel,
    launch: u64,
    place: &Location<'_>,
    message: Arguments<'_>,
) {
    // SAFETY: the caller vouches for the channel.
    if let Some(mut sink) = unsafe { begin(channel, launch, place, [0; 2]) } {
        sink.format(message);
    }
}

/// Where the message goes, if this is the first failure.
///
/// # Safety
/// `channel` and `launch` are this launch's.
#[inline(always)]
unsafe fn begin(
    channel: *mut Channel,
    launch: u64,
    place: &Location<'_>,
    numbers: [usize; 2],
) -> Option<Sink> {
    let (file, first, second) = (place.file(), numbers[0] as u64, numbers[1] as u64);
    // SAFETY: what is not null is the header's `expression`, which holds zeros and must keep the last.
    unsafe {
        let text = report_panic(
            channel,
            launch,
            file.as_ptr(),
            file.len(),
            place.line(),
            first,
            second,
        );
        (!text.is_null()).then(|| Sink::new(text, gpu_abi::channel::EXPRESSION_BYTES - 1))
    }
}

#[unsafe(export_name = "gpu.replaces.core::panicking::panic_fmt")]
#[track_caller]
fn panic_fmt(message: Arguments<'_>) -> ! {
    match message.as_str() {
        Some(text) => plain(text, Location::caller(), [0; 2]),
        None => formatted(message, Location::caller()),
    }
}

#[unsafe(export_name = "gpu.replaces.core::panicking::panic_nounwind_fmt")]
#[track_caller]
fn panic_nounwind_fmt(message: Arguments<'_>, _force_no_backtrace: bool) -> ! {
    panic_fmt(message)
}

#[unsafe(export_name = "gpu.replaces.core::panicking::panic")]
#[track_caller]
fn panic(message: &'static str) -> ! {
    plain(message, Location::caller(), [0; 2])
}

#[unsafe(export_name = "gpu.replaces.core::option::expect_failed")]
#[track_caller]
fn expect_failed(message: &str) -> ! {
    plain(message, Location::caller(), [0; 2])
}

#[unsafe(export_name = "gpu.replaces.core::panicking::panic_bounds_check")]
#[track_caller]
fn panic_bounds_check(index: usize, len: usize) -> ! {
    let message = concat!(
        "index out of bounds: the len is ",
        first_number!(),
        " but the index is ",
        second_number!()
    );
    plain(message, Location::caller(), [len, index])
}

#[unsafe(export_name = "gpu.replaces.core::slice::index::slice_index_fail")]
#[track_caller]
fn slice_index_fail(start: usize, end: usize, len: usize) -> ! {
    macro_rules! outside {
        ($which:literal) => {
            concat!(
                "range ",
                $which,
                " index ",
                first_number!(),
                " out of range for slice of length ",
                second_number!()
            )
        };
    }
    let reversed = concat!(
        "slice index starts at ",
        first_number!(),
        " but ends at ",
        second_number!()
    );
    let (message, numbers) = match (start > len, end > len, start > end) {
        (true, ..) => (outside!("start"), [start, len]),
        (_, false, true) => (reversed, [start, end]),
        _ => (outside!("end"), [end, len]),
    };
    plain(message, Location::caller(), numbers)
}

#[unsafe(export_name = "gpu.replaces.core::slice::copy_from_slice_impl::len_mismatch_fail")]
#[track_caller]
fn len_mismatch_fail(destination: usize, source: usize) -> ! {
    let message = concat!(
        "copy_from_slice: source slice length (",
        first_number!(),
        ") does not match destination slice length (",
        second_number!(),
        ")"
    );
    plain(message, Location::caller(), [source, destination])
}

/// The allocator of a module that links `alloc`. gpu-build refuses a kernel that can reach it.
pub struct NoHeap;

unsafe extern "C" {
    #[link_name = "gpu.allocates"]
    safe fn allocates();
}

// SAFETY: it never succeeds.
unsafe impl GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        allocates();
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
