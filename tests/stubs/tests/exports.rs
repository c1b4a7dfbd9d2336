//! Exported constants, from a descriptor that has no images.

/// blur.cu has a kernel `detail::spread(int radius)`.
pub mod kernels {
    gpu_runtime::include_kernels!();
}

#[test]
fn a_namespace_shares_the_module_that_has_its_name() {
    use kernels::blur::{self, detail, edges};
    assert_eq!(kernels::TILE, 16);
    assert_eq!([blur::RADIUS, detail::radius, edges::WIDTH], [3, 4, 5]);
    let _ = detail::spread;
}
