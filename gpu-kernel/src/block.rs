//! Operations across a block of any size and shape.
//!
//! Every thread of the block must make the calls that wait, except that [`sync`] and [`sync_count`]
//! do not wait for threads that have returned. If one does not, the results are unspecified or the
//! launch never ends, and the simulator says so.

use crate::ids::{Steps, block_size, thread_id};
use crate::primitives::primitives;
use crate::shared::{Shared, shared};
use crate::wave;
use gpu_abi::element::Element;

primitives! {
    safe fn block_meet();
    safe fn block_meet_count(predicate: bool) -> u32;
}

/// Waits for the block's other threads, and orders their accesses to memory.
#[inline]
pub fn sync() {
    block_meet();
}

/// The same, and how many threads pass true.
#[inline]
pub fn sync_count(predicate: bool) -> usize {
    block_meet_count(predicate) as usize
}

/// This thread's share of `0..len`, where the threads of a block take turns. It does not wait.
///
/// It starts at [`thread_id`] and goes in steps of [`block_size`].
#[inline]
pub fn strided(len: usize) -> impl Iterator<Item = usize> {
    Steps::new(thread_id(), block_size(), len)
}

/// Gives every thread the combination of all the threads' values.
///
/// Here and in the scans, values are combined in the order of [`thread_id`], in the same way on every
/// run. So `combine` must be associative, but need not be commutative.
#[inline]
pub fn reduce<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let waves = wave_of(block_size() - 1) + 1;
    combine_waves(wave::reduce(value, &combine), waves, &combine)
}

/// Combines the values of the threads up to and including this one.
#[inline]
pub fn inclusive_scan<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let (in_wave, wave) = (wave::inclusive_scan(value, &combine), wave_of(thread_id()));
    let before = combine_waves(in_wave, wave, &combine);
    if wave == 0 {
        in_wave
    } else {
        combine(before, in_wave)
    }
}

/// Combines `initial` and the values of the threads below this one.
#[inline]
pub fn exclusive_scan<T: Element>(value: T, initial: T, combine: impl Fn(T, T) -> T) -> T {
    let (in_wave, lower) = wave::scan_with_previous(value, &combine);
    let wave = wave_of(thread_id());
    let before = combine_waves(in_wave, wave, &combine);
    let start = if wave == 0 {
        initial
    } else {
        combine(initial, before)
    };
    lower.map_or(start, |lower| combine(start, lower))
}

#[inline]
fn wave_of(thread: usize) -> u32 {
    thread as u32 >> wave::size().trailing_zeros()
}

/// Combines the `total` that the last lane holds in each of the first `waves` waves, at least one.
#[inline]
fn combine_waves<T: Element>(total: T, waves: u32, combine: &impl Fn(T, T) -> T) -> T {
    // 1024 threads make 32 waves. The remainder says so, and spares a kernel a way to panic.
    let totals: &[Shared<T>; 32] = totals();
    let of = |wave: u32| &totals[wave as usize % 32];
    if wave::lane() == wave::size() - 1 || thread_id() == block_size() - 1 {
        of(wave_of(thread_id())).set(total);
    }
    sync();
    let result = (1..waves).fold(of(0).get(), |sum, wave| combine(sum, of(wave).get()));
    sync();
    result
}

/// One array serves all the calls for a type.
#[inline]
fn totals<T: Element>() -> &'static [Shared<T>; 32] {
    shared()
}
