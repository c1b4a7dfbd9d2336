use gpu_runtime::Launch;

mod kernels {
    gpu_runtime::include_kernels!();
}

fn main() -> gpu_runtime::Result<()> {
    let device = kernels::best_device()?;
    let x = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut y = device.upload(&[10.0f32; 4])?;
    kernels::blas::saxpy(&device, Launch::for_len(4), &mut y, &x, 2.0)?;
    println!("{:?} on {device}", y.to_vec()?);
    Ok(())
}
