//! What the operating system says of the machine.

use super::cgroup;
use crate::{Error, Result};
use std::fs;

/// From this size on, an allocation is compared with the memory that is left.
pub(super) const CHECKED_BYTES: usize = 64 << 20;

pub(crate) fn total_memory() -> usize {
    let machine = memory_figure("MemTotal").unwrap_or(0);
    cgroup::limit().map_or(machine, |limit| machine.min(limit.total))
}

pub(crate) fn available_memory() -> usize {
    known_available_memory().unwrap_or(0)
}

fn known_available_memory() -> Option<usize> {
    let swap = memory_figure("SwapFree").unwrap_or(0);
    let machine = memory_figure("MemAvailable")? + swap;
    Some(cgroup::limit().map_or(machine, |limit| machine.min(limit.available)))
}

/// Whether Linux might grant this much, and then end the process when the pages are touched.
pub(super) fn lacks(bytes: usize) -> bool {
    bytes >= CHECKED_BYTES && known_available_memory().is_some_and(|it| it < bytes)
}

/// Asks for huge pages under fresh memory. They cost fewer faults now, and fewer misses later.
pub(super) fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: std::ffi::c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut u8, bytes: usize, advice: std::ffi::c_int) -> std::ffi::c_int;
        }
        let skipped = start.align_offset(HUGE_PAGE);
        let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: this advice changes no contents and no mapping, and failure does no harm.
            unsafe { madvise(start.wrapping_add(skipped), whole, MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, bytes);
}

/// `Vec::with_capacity`, with an error where that would end the process.
pub(crate) fn try_with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let (mut values, bytes) = (Vec::<T>::new(), len.saturating_mul(size_of::<T>()));
    if lacks(bytes) || values.try_reserve_exact(len).is_err() {
        return Err(
            Error::out_of_memory(bytes, available_memory()).during("allocating on the host")
        );
    }
    prefer_huge_pages(values.as_mut_ptr().cast(), bytes);
    Ok(values)
}

/// `vec![value; len]`, likewise.
pub(crate) fn try_repeat<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut values = try_with_capacity(len)?;
    values.resize(len, value);
    Ok(values)
}

pub(super) fn processor_name() -> String {
    field("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into())
}

/// Whether the bus has a display controller or an accelerator of this vendor.
pub(super) fn has_pci_gpu(vendor: &str) -> bool {
    let devices = fs::read_dir("/sys/bus/pci/devices").into_iter().flatten();
    devices.flatten().any(|device| {
        let read = |name| fs::read_to_string(device.path().join(name)).unwrap_or_default();
        read("vendor").trim() == vendor && matches!(read("class").get(..4), Some("0x03" | "0x12"))
    })
}

fn memory_figure(name: &str) -> Option<usize> {
    let figure = field("/proc/meminfo", name)?;
    let kibibytes: usize = figure.strip_suffix(" kB")?.parse().ok()?;
    kibibytes.checked_mul(1024)
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = fields.find(|(key, _)| key.trim() == name)?;
    Some(value.trim().into())
}
