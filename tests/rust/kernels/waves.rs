//! Wave and block operations, with the signatures of the conformance suite's kernels.

#![no_std]

use gpu_kernel::{Element, Output, Shared, block, kernel, shared, thread_id, wave};

/// It does not fill its last word.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Odd {
    bytes: [u8; 7],
}

/// The map `t -> x * t + y`.
#[derive(Clone, Copy, Element)]
#[repr(C, align(8))]
pub struct UInt2 {
    x: u32,
    y: u32,
}

/// A sum, a least value and a greatest.
#[repr(C)]
pub struct Float3 {
    x: f32,
    y: f32,
    z: f32,
}

#[inline(never)]
fn rotate_by_sending<T: Element>(value: T, amount: isize) -> T {
    wave::permute(value, wave::lane().wrapping_add_signed(amount))
}

/// Each output has a row for every amount from -W to W - 1.
#[kernel]
fn rotate<T: Element>(values: &[T], sent: Output<T>, fetched: Output<T>, broadcast: Output<T>) {
    let (value, amounts) = (values[thread_id()], -(wave::size() as isize)..);
    let rows = sent
        .strided()
        .zip(fetched.strided())
        .zip(broadcast.strided());
    for (amount, (((_, sent), (_, fetched)), (_, broadcast))) in amounts.zip(rows) {
        *sent = rotate_by_sending(value, amount);
        *fetched = wave::bpermute(value, wave::lane().wrapping_add_signed(amount));
        *broadcast = wave::shuffle(value, amount as usize);
    }
}

/// Threads with a negative lane stay out of it.
#[kernel]
fn scatter(to_lanes: &[i32], received: Output<f64>) {
    if let (Ok(to_lane), Some(received)) = (usize::try_from(to_lanes[thread_id()]), received.own())
    {
        *received = wave::permute(thread_id() as f64 + 0.1, to_lane);
    }
}

#[kernel]
fn mirror_through_shared(values: Output<i32>) {
    let staged: &[Shared<i32>; 128] = shared();
    let Some(value) = values.own() else { return };
    staged[thread_id()].set(*value);
    wave::sync();
    *value = staged[thread_id() ^ (wave::size() - 1)].get();
}

/// Associative, and not commutative.
fn compose(first: UInt2, second: UInt2) -> UInt2 {
    UInt2 {
        x: first.x.wrapping_mul(second.x),
        y: first.y.wrapping_mul(second.x).wrapping_add(second.y),
    }
}

const INITIAL: UInt2 = UInt2 { x: 3, y: 5 };

/// Threads whose `x` is 0 return first. `results` has three entries for each thread.
#[kernel]
unsafe fn across_wave(values: &[UInt2], results: *mut UInt2) {
    let value = values[thread_id()];
    if value.x == 0 {
        return;
    }
    let own = [
        wave::reduce(value, compose),
        wave::inclusive_scan(value, compose),
        wave::exclusive_scan(value, INITIAL, compose),
    ];
    // SAFETY: the caller provides the room.
    unsafe { results.cast::<[UInt2; 3]>().add(thread_id()).write(own) };
}

/// `results` has three entries for each thread.
#[kernel]
unsafe fn across_block(values: &[UInt2], results: *mut UInt2) {
    let value = values[thread_id()];
    let own = [
        block::reduce(value, compose),
        block::inclusive_scan(value, compose),
        block::exclusive_scan(value, INITIAL, compose),
    ];
    // SAFETY: the caller provides the room.
    unsafe { results.cast::<[UInt2; 3]>().add(thread_id()).write(own) };
}

#[kernel]
fn summarise(values: &[f32], summary: Output<Float3>) {
    let value = values[thread_id()];
    let x = block::reduce(if value.is_nan() { 0.0 } else { value }, |a, b| a + b);
    let [y, z] = [f32::min, f32::max].map(|pick| block::reduce(value, pick));
    if let Some(summary) = summary.own() {
        *summary = Float3 { x, y, z };
    }
}

/// Each thread's neighbours, and what the wave and the block make of whether its number divides by 3.
#[kernel]
fn neighbours(out: Output<[u64; 6]>) {
    let (id, is_third) = (thread_id() as u64, thread_id().is_multiple_of(3));
    let seen = [
        wave::shuffle_up(id, 3),
        wave::shuffle_down(id, 3),
        wave::shuffle_xor(id, 5),
        wave::ballot(is_third),
        u64::from(wave::any(id == 40)) + 2 * u64::from(wave::all(id < 96)),
        block::sync_count(is_third) as u64,
    ];
    if let Some(out) = out.own() {
        *out = seen;
    }
}
