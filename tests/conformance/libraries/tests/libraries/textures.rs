//! Textures and surfaces.

pub mod formula;
pub mod mistakes;
pub mod ordering;
pub mod recording;
pub mod surfaces;
pub mod texels;

use conformance_libraries::kernels::sampling::{self, Form, Query, Shape};
use gpu_runtime::texture::UntypedTexture;
use gpu_runtime::{Device, Launch, Result};

fn sample(
    dev: &Device,
    texture: &dyn UntypedTexture,
    (shape, form): (Shape, Form),
    queries: &[Query],
) -> Result<Vec<[f32; 4]>> {
    let (mut out, count) = (dev.zeros(queries.len())?, queries.len() as i32);
    let (launch, queries) = (Launch::for_len(queries.len()), dev.upload(queries)?);
    // SAFETY: both buffers have `count` elements.
    unsafe { sampling::sample(dev, launch, &mut out, texture, shape, form, &queries, count)? };
    Ok(out.to_vec()?.into_iter().map(Into::into).collect())
}

fn from_bytes<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    let each = bytes.chunks_exact(size_of::<T>());
    each.map(bytemuck::pod_read_unaligned).collect()
}
