//! Compiles the kernels.

fn main() {
    gpu_build::build();
}
