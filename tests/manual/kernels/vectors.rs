//! The kernel that the samples for the host launch.

#[gpu_kernel::kernel]
fn saxpy(_y: gpu_kernel::Output<f32>, _x: &[f32], _a: f32) {}
