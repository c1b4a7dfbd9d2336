//! Each file in the folders beside this one makes one mistake, and must get the error stored with it.
//!
//! They compile against descriptors that have no images, so they need no clang.
//! `TRYBUILD=overwrite cargo test -p stub-tests` records the errors again.

const DESCRIPTOR_VARIABLE: &str = "GPU_KERNELS_DESCRIPTOR";

#[rustversion::attr(not(stable(1.95)), ignore = "the stored errors are those of Rust 1.95")]
#[test]
fn each_mistake_has_a_readable_error() {
    for (folder, built) in [
        ("mistakes", true),
        ("mapped", true),
        ("safe_rust", true),
        ("unbuilt", false),
    ] {
        let descriptor = format!(
            "{}/tests/{folder}/descriptor.json",
            env!("CARGO_MANIFEST_DIR")
        );
        // SAFETY: this is the only test in its process, so no other thread reads the environment.
        unsafe {
            if built {
                std::env::set_var(DESCRIPTOR_VARIABLE, descriptor);
            } else {
                std::env::remove_var(DESCRIPTOR_VARIABLE);
            }
        }
        trybuild::TestCases::new().compile_fail(format!("tests/{folder}/*.rs"));
    }
}
