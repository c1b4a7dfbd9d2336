//! The forms in which a safe kernel writes.

#![no_std]
#![forbid(unsafe_code)]

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI32, AtomicU8, AtomicU32, AtomicU64};
use gpu_kernel::atomic::{AtomicF32, AtomicF64};
use gpu_kernel::{Element, Output, Rows, Shared, Tiles, block, block_id, global_id, kernel};
use gpu_kernel::{dynamic_shared, shared, thread_id, wave};

/// Each of these adds 1 and the element's own index to what a thread is given.
#[kernel]
fn mark_own(out: Output<usize>) {
    if let Some(out) = out.own() {
        *out += 1 + global_id();
    }
}

#[kernel]
fn mark_strided(out: Output<usize>) {
    out.strided().for_each(|(index, out)| *out += 1 + index);
}

#[kernel]
fn mark_rows(out: Rows<usize>) {
    let first = block_id().wrapping_mul(out.width());
    out.own()
        .for_each(|(column, out)| *out += 1 + first + column);
}

#[kernel]
fn mark_tiles(mut out: Tiles<usize, 2, 3>) {
    let ((top, left), width) = (out.origin(), out.width());
    // One more each way than the tile has.
    for (row, column) in (0..12).map(|i| (i / 4, i % 4)) {
        if let Some(out) = out.get_mut(row, column) {
            *out += 1 + (top + row) * width + left + column;
        }
    }
}

#[kernel]
fn lengths(out: Output<usize>, first: Extra, values: &[u16]) {
    if let Some(out) = out.own() {
        *out = Some(values).map_or(99, <[u16]>::len)
            + values.iter().map(|_| 1).sum::<usize>()
            + first.0;
    }
}

/// A parameter of a tuple struct.
pub struct Extra(usize);

#[kernel]
fn histogram(counts: &[AtomicU32], bytes: &[u8]) {
    let bins: &[Shared<u32>; 256] = shared();
    block::strided(256).for_each(|bin| bins[bin].set(0));
    block::sync();
    for i in gpu_kernel::strided(bytes.len()) {
        bins[usize::from(bytes[i])].fetch_add(1);
    }
    block::sync();
    for bin in block::strided(256) {
        counts[bin].fetch_add(bins[bin].get(), Relaxed);
    }
}

/// The host sees plain numbers.
#[repr(C)]
pub struct Totals {
    /// The sum.
    pub sum: AtomicF64,
    /// The bits of all the threads' numbers.
    pub bits: AtomicU64,
    /// The greatest value.
    pub peak: AtomicF32,
    /// The count, modulo 256.
    pub count: AtomicU8,
}

#[kernel]
fn total(totals: &[Totals], values: &[f32]) {
    let (totals, value) = (&totals[0], values[global_id()]);
    totals.sum.fetch_add(value.into(), AcqRel);
    totals.bits.fetch_or(1 << (global_id() % 50), Relaxed);
    totals.peak.fetch_max(value, Relaxed);
    totals.count.fetch_add(1, Relaxed);
}

/// It has padding, and a field that not every byte is a value of.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Flagged {
    /// Whether the value is odd.
    pub is_odd: bool,
    /// The value.
    pub value: u64,
}

#[kernel]
fn reverse(values: Output<Flagged>) {
    let staged = dynamic_shared::<Flagged>();
    let Some(value) = values.own() else { return };
    staged[thread_id()].set(*value);
    block::sync();
    *value = wave::shuffle_xor(staged[staged.len() - 1 - thread_id()].get(), 1);
}

/// Reads as `bool` the shared bytes that were written as numbers.
#[kernel]
fn pun(out: Output<u8>) {
    dynamic_shared::<u8>()[thread_id()].set(thread_id() as u8);
    if let Some(out) = out.own() {
        *out = dynamic_shared::<bool>()[thread_id()].get().into();
    }
}

#[kernel]
fn forget_barrier(out: Output<usize>) {
    let staged: &[Shared<usize>; 64] = shared();
    staged[thread_id()].set(thread_id());
    let index = staged[63 - thread_id()].get();
    if let Some(out) = out.own() {
        *out = [7; 64].get(index).copied().unwrap_or(7);
    }
}

/// The lanes meet in different calls, so some take another's value for the number of a lane.
#[kernel]
fn mismatched_scans(out: Output<u32>, value: u32) {
    let scanned = match wave::lane() % 2 {
        0 => wave::inclusive_scan(value, |first, _| first),
        _ => wave::inclusive_scan([value; 3], |first, _| first)[0],
    };
    if let Some(out) = out.own() {
        *out = scanned;
    }
}

#[inline(always)]
fn update(number: &AtomicI32, float: &AtomicF32, by: i32) -> [i32; 12] {
    number.store(by + 5, Release);
    float.fetch_add(by as f32, Relaxed);
    [
        number.fetch_add(by, Relaxed),
        number.fetch_sub(20, AcqRel),
        number.fetch_max(-by, Relaxed),
        number.fetch_min(by, Relaxed),
        number.fetch_nand(by, Relaxed),
        number.fetch_and(0x7e, Relaxed),
        number.fetch_or(by, Relaxed),
        number.fetch_xor(9, Relaxed),
        number.swap(by, Relaxed),
        number.compare_exchange(0, 1, AcqRel, Acquire).unwrap_or(-1),
        number
            .compare_exchange(by, 8, AcqRel, Acquire)
            .unwrap_or(-1),
        number.load(Acquire) + float.load(Relaxed) as i32,
    ]
}

#[inline(never)]
fn update_anywhere(number: &AtomicI32, float: &AtomicF32, by: i32) -> [i32; 12] {
    update(number, float, by)
}

/// Twice on the thread's own variables, and then on a buffer.
#[kernel]
fn local_atomics(
    out: Output<[[i32; 12]; 3]>,
    numbers: &[AtomicI32],
    floats: &[AtomicF32],
    by: i32,
) {
    if let Some(out) = out.own() {
        *out = [
            update(&AtomicI32::new(0), &AtomicF32::new(0.0), by),
            update_anywhere(&AtomicI32::new(0), &AtomicF32::new(0.0), by),
            update_anywhere(&numbers[global_id()], &floats[global_id()], by),
        ];
    }
}
