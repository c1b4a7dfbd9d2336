//! Copies into memory that a device reads next.

use std::mem::MaybeUninit;

/// Up to this size an ordinary copy is faster.
const MOST_CACHED_BYTES: usize = 64 << 10;
const LINE: usize = 64;

/// Large copies go past the caches, which spares this core fetching each line that it overwrites,
/// and the device taking the line back.
///
/// # Panics
/// If the lengths differ.
pub(crate) fn copy(to: &mut [MaybeUninit<u8>], from: &[u8]) {
    assert_eq!(to.len(), from.len());
    let (len, to, from) = (from.len(), to.as_mut_ptr().cast::<u8>(), from.as_ptr());
    // SAFETY: the slices are distinct, and the three parts lie within them.
    unsafe {
        if len <= MOST_CACHED_BYTES {
            return to.copy_from_nonoverlapping(from, len);
        }
        let head = to.addr().wrapping_neg() % LINE;
        let tail = len - (len - head) % LINE;
        to.copy_from_nonoverlapping(from, head);
        stream_lines(to.add(head), from.add(head), tail - head);
        (to.add(tail)).copy_from_nonoverlapping(from.add(tail), len - tail);
    }
}

/// It is assembly so that a debug build is as fast.
///
/// # Safety
/// As for `copy_nonoverlapping`. `to` starts a line, and `len` is one or more whole lines.
#[cfg(target_arch = "x86_64")]
unsafe fn stream_lines(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the caller promises the ranges. The fence orders these stores as ordinary ones are.
    unsafe {
        std::arch::asm!(
            "2:",
            "movdqu {a}, [{from} + {at}]",
            "movdqu {b}, [{from} + {at} + 16]",
            "movdqu {c}, [{from} + {at} + 32]",
            "movdqu {d}, [{from} + {at} + 48]",
            "movntdq [{to} + {at}], {a}",
            "movntdq [{to} + {at} + 16], {b}",
            "movntdq [{to} + {at} + 32], {c}",
            "movntdq [{to} + {at} + 48], {d}",
            "add {at}, 64",
            "cmp {at}, {len}",
            "jb 2b",
            "sfence",
            to = in(reg) to,
            from = in(reg) from,
            len = in(reg) len,
            at = inout(reg) 0usize => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
    }
}

/// # Safety
/// As for `copy_nonoverlapping`.
#[cfg(not(target_arch = "x86_64"))]
unsafe fn stream_lines(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the caller promises the ranges.
    unsafe { to.copy_from_nonoverlapping(from, len) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_bytes_arrive_at_any_alignment() {
        let source = Vec::from_iter(1..=251u8).repeat(300);
        for start in 0..LINE {
            for len in [0, 1, 2, 64, 65].map(|more| MOST_CACHED_BYTES + more) {
                let from = &source[start % 3..][..len];
                let mut target = vec![0u8; start + len + LINE];
                let to = &raw mut target[start..start + len];
                // SAFETY: only initialised bytes are written.
                copy(unsafe { &mut *(to as *mut [MaybeUninit<u8>]) }, from);
                assert!(target == [&vec![0; start], from, &[0; LINE]].concat());
            }
        }
    }
}
