//! Compiles the benchmark's kernels.

fn main() {
    gpu_build::build();
}
