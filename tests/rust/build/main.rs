//! Writes the random programs, and compiles the kernels.

mod programs;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    // `RUST_PROGRAMS=500 cargo test -p rust-tests meetings` tries more of them.
    println!("cargo::rerun-if-env-changed=RUST_PROGRAMS");
    let count = env::var("RUST_PROGRAMS").map_or(12, |count| count.parse().unwrap());
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let (path, text) = (out_dir.join("programs.rs"), programs::source(count));
    // A newer file would have cargo run this script again.
    if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
        fs::write(path, text).unwrap();
    }
    gpu_build::build();
}
