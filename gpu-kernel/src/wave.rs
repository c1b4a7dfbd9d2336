//! Operations across a *wave*: the 32 or 64 threads that a GPU runs in step, each of which is a *lane*.
//!
//! Except where a function says otherwise, every lane that has not returned must make the call. If one
//! does not, the results are unspecified or the launch never ends, and the simulator says so.

use crate::element::exchange_words;
use crate::primitives::primitives;
use gpu_abi::element::Element;

primitives! {
    safe fn lane_count() -> u32;
    safe fn lane_id() -> u32;
    safe fn lane_sync();
    safe fn lane_ballot(predicate: bool) -> u64;
    // `lanes` must include the caller's, and `from` must be below the wave's size.
    unsafe fn lane_read(lanes: u64, value: u32, from: u32) -> u32;
    safe fn lane_shuffle_up(value: u32, distance: u32) -> u32;
    safe fn lane_shuffle_down(value: u32, distance: u32) -> u32;
    safe fn lane_shuffle_xor(value: u32, bits: u32) -> u32;
    safe fn lane_fetch(value: u32, from: u32) -> u32;
    safe fn lane_send(value: u32, to: u32) -> u32;
}

/// The number of lanes: 32 or 64. The CPU's is chosen when the device is opened.
#[inline]
pub fn size() -> usize {
    lane_count() as usize
}

/// This thread's lane: its [`thread_id`](crate::thread_id) modulo the wave's size.
#[inline]
pub fn lane() -> usize {
    lane_id() as usize
}

/// Waits for the other lanes, and orders their accesses to memory.
#[inline]
pub fn sync() {
    lane_sync();
}

/// A bit for each lane that passes true.
#[inline]
pub fn ballot(predicate: bool) -> u64 {
    lane_ballot(predicate)
}

/// Whether some lane passes true.
#[inline]
pub fn any(predicate: bool) -> bool {
    ballot(predicate) != 0
}

/// Whether every lane does.
#[inline]
pub fn all(predicate: bool) -> bool {
    !any(!predicate)
}

/// The `value` of a lane, numbered modulo the wave's size. It is unspecified if that lane has returned.
#[inline]
pub fn shuffle<T: Element>(value: T, from_lane: usize) -> T {
    // SAFETY: the whole wave includes this lane.
    unsafe { read(whole_wave(), value, from_lane as u32) }
}

/// The `value` of the lane that is `distance` lower, modulo the wave's size. With none, its own.
#[inline]
pub fn shuffle_up<T: Element>(value: T, distance: usize) -> T {
    exchange_words(value, |word| lane_shuffle_up(word, wrapped(distance)))
}

/// The `value` of the lane that is `distance` higher, modulo the wave's size. With none, its own.
#[inline]
pub fn shuffle_down<T: Element>(value: T, distance: usize) -> T {
    exchange_words(value, |word| lane_shuffle_down(word, wrapped(distance)))
}

/// The `value` of the lane whose number differs from this one's in `bits`.
#[inline]
pub fn shuffle_xor<T: Element>(value: T, bits: usize) -> T {
    exchange_words(value, |word| lane_shuffle_xor(word, wrapped(bits)))
}

/// Like [`shuffle`], but only among the lanes that make this call together. It waits for no other.
#[inline]
pub fn bpermute<T: Element>(value: T, from_lane: usize) -> T {
    exchange_words(value, |word| lane_fetch(word, wrapped(from_lane)))
}

/// Sends `value` to a lane, numbered modulo the wave's size, and returns what this lane was sent.
///
/// Only the lanes that make this call together take part. Of several senders the highest lane wins.
/// With none, every byte of the result is zero.
#[inline]
pub fn permute<T: Element>(value: T, to_lane: usize) -> T {
    exchange_words(value, |word| lane_send(word, wrapped(to_lane)))
}

/// Gives every lane the combination of all the lanes' values.
///
/// Here and in the scans, values are combined in the order of the lanes. So `combine` must be
/// associative, but need not be commutative.
#[inline]
pub fn reduce<T: Element>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    let lanes = ballot(true);
    if lanes != whole_wave() {
        let scanned = scan_scattered(lanes, value, &combine);
        // SAFETY: this lane is among those that voted.
        return unsafe { read(lanes, scanned, highest(lanes)) };
    }
    for_each_doubling(|step| {
        let other = shuffle_xor(value, step);
        let is_upper = lane() & step != 0;
        let (left, right) = if is_upper {
            (other, value)
        } else {
            (value, other)
        };
        value = combine(left, right);
    });
    value
}

/// Combines the values of the lanes up to and including this one.
#[inline]
pub fn inclusive_scan<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T {
    scan(value, &combine).0
}

/// Combines `initial` and the values of the lanes below this one.
#[inline]
pub fn exclusive_scan<T: Element>(value: T, initial: T, combine: impl Fn(T, T) -> T) -> T {
    let (_, lower) = scan_with_previous(value, &combine);
    lower.map_or(initial, |lower| combine(initial, lower))
}

/// This lane's inclusive scan, and that of the nearest lower lane if there is one.
#[inline]
pub(crate) fn scan_with_previous<T: Element>(
    value: T,
    combine: &impl Fn(T, T) -> T,
) -> (T, Option<T>) {
    let (scanned, lanes) = scan(value, combine);
    // SAFETY: this lane is among those that voted.
    let lower = unsafe { read(lanes, scanned, previous(lanes)) };
    (scanned, (below(lanes) != 0).then_some(lower))
}

/// The inclusive scan, and the lanes that have not returned.
#[inline]
fn scan<T: Element>(mut value: T, combine: &impl Fn(T, T) -> T) -> (T, u64) {
    let lanes = ballot(true);
    if lanes != whole_wave() {
        return (scan_scattered(lanes, value, combine), lanes);
    }
    for_each_doubling(|step| {
        let lower = shuffle_up(value, step);
        if lane() >= step {
            value = combine(lower, value);
        }
    });
    (value, lanes)
}

/// With gaps between the lanes, each one follows a link that doubles its reach in every round.
/// `lanes` is a ballot in which this lane passed true.
#[inline]
fn scan_scattered<T: Element>(lanes: u64, mut value: T, combine: &impl Fn(T, T) -> T) -> T {
    let (rank, mut link, mut step) = (below(lanes).count_ones(), previous(lanes), 1);
    while step < lanes.count_ones() {
        // SAFETY: this lane is among `lanes`.
        let (lower, further) = unsafe { (read(lanes, value, link), read(lanes, link, link)) };
        if rank >= step {
            value = combine(lower, value);
        }
        (link, step) = (further, 2 * step);
    }
    value
}

/// For 1, 2, 4 and so on, below the wave's size.
#[inline]
fn for_each_doubling(mut visit: impl FnMut(usize)) {
    let mut step = 1;
    while step < size() {
        visit(step);
        step *= 2;
    }
}

/// `from` may be any number, as it is when it came from a lane that was making another call.
///
/// # Safety
/// `lanes` includes this one.
#[inline]
unsafe fn read<T: Element>(lanes: u64, value: T, from: u32) -> T {
    let from = wrapped(from as usize);
    // SAFETY: the caller vouches for the lanes.
    exchange_words(value, |word| unsafe { lane_read(lanes, word, from) })
}

#[inline]
fn wrapped(lane: usize) -> u32 {
    lane as u32 & (lane_count() - 1)
}

#[inline]
fn whole_wave() -> u64 {
    u64::MAX >> (64 - lane_count())
}

#[inline]
fn below(lanes: u64) -> u64 {
    lanes & ((1 << lane_id()) - 1)
}

#[inline]
fn highest(lanes: u64) -> u32 {
    63 - lanes.leading_zeros()
}

/// The nearest lower lane of `lanes`, or this one if it is the first.
#[inline]
fn previous(lanes: u64) -> u32 {
    match below(lanes) {
        0 => lane_id(),
        lower => highest(lower),
    }
}
