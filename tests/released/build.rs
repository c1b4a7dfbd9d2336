//! Unpacks the prebuilt kernels.

fn main() {
    gpu_build::build();
}
