//! What a crate of kernels does when the host uses it.

use gpu_kernel::{Element, Float};

/// Each value of the type, the numbers halfway to the next, and their neighbours, against `half`.
macro_rules! agrees_with_half {
    ($test:ident, $ty:ident) => {
        #[test]
        fn $test() {
            for bits in 0..u16::MAX {
                let theirs = half::$ty::from_bits(bits);
                let ours = gpu_kernel::$ty::from_bits(bits);
                assert_eq!(ours.is_nan(), theirs.is_nan());
                if theirs.is_nan() {
                    continue;
                }
                assert_eq!(ours.to_f32().to_bits(), theirs.to_f32().to_bits());
                let next = half::$ty::from_bits(bits + 1).to_f32();
                let middle = theirs.to_f32() / 2.0 + next / 2.0;
                for value in [ours.to_f32(), middle.next_down(), middle, middle.next_up()] {
                    let expected = half::$ty::from_f32(value);
                    let found = gpu_kernel::$ty::from_f32(value);
                    let both_nan = expected.is_nan() && found.is_nan();
                    assert!(
                        both_nan || found.to_bits() == expected.to_bits(),
                        "{value:e}"
                    );
                }
            }
        }
    };
}

agrees_with_half!(f16_converts_as_the_half_crate_does, f16);
agrees_with_half!(bf16_converts_as_the_half_crate_does, bf16);

#[test]
fn a_fused_product_is_rounded_once() {
    let [x, a, b] = [17.0, 19.0, 1e-30].map(gpu_kernel::bf16::from_f32);
    // 323 lies halfway between two values, so the tiny addend decides.
    assert_eq!(
        [x.mul_add(a, b), x.mul_add(a, -b)].map(f32::from),
        [324.0, 322.0]
    );
}

#[test]
fn a_derived_element_knows_its_padding_and_its_bools() {
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Found<T>(T, bool);

    assert_eq!(
        [Found::<u8>::HAS_PADDING, Found::<u32>::HAS_PADDING],
        [false, true]
    );
    let mut bytes = [7, 7];
    Found::<u8>::normalize(&mut bytes);
    assert_eq!(bytes, [7, 1]);
}

#[test]
#[should_panic(expected = "works only in a kernel")]
fn a_thread_has_no_id_there() {
    gpu_kernel::global_id();
}
