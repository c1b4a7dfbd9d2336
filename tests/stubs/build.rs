//! Stands in for `gpu_build::build()` in `tests/exports.rs`.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    println!("cargo::rustc-env=GPU_KERNELS_DESCRIPTOR={folder}/tests/exports/descriptor.json");
    println!("cargo::rerun-if-changed=build.rs");
}
