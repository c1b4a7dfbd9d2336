use gpu_runtime::{Buffer, DeviceRead, DeviceWrite};

struct Big([u64; 64]);

impl DeviceRead<Big> for Buffer<u8> {}
impl DeviceWrite<Big> for Buffer<u8> {}

fn main() {}
