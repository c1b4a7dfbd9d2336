//! Compiles the tuned kernels.

fn main() {
    gpu_build::build();
}
