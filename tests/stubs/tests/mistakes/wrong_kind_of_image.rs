use gpu_runtime::texture::{Extent, Surface, Texture};
use gpu_runtime::{Buffer, Device, Launch};

mod kernels {
    gpu_runtime::include_kernels!();
}

fn call(dev: &Device, launch: Launch, texture: &mut Texture<f32>, buffer: &Buffer<f32>) {
    let _ = unsafe { kernels::ops::resample(dev, launch, texture, buffer) };
    let _ = Surface::<f64>::zeros(dev, Extent::line(1));
}

fn main() {}
