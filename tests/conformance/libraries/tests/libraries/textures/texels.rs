//! What a read makes of each type of texel.

use super::{from_bytes, sample};
use crate::harness::random;
use bytemuck::Pod;
use conformance_libraries::kernels::images;
use conformance_libraries::kernels::sampling::{Form, Query, Shape};
use gpu_runtime::texture::{AddressMode, Extent, Sampler, Surface, Texel, Texture, UntypedTexture};
use gpu_runtime::{Device, DeviceWrite, Int2, Launch, Queue, Result};
use half::f16;
use std::fmt::Debug;

cases![
    integers_come_as_they_are_stored,
    normalized_reads_and_halves_give_floats,
    a_fetch_outside_its_buffer_gives_zeros,
    a_gather_gives_one_channel_of_four_texels,
];

type Reader<T> =
    unsafe fn(&dyn Queue, Launch, &mut dyn DeviceWrite<T>, &dyn UntypedTexture, i32) -> Result<()>;

/// Reads the second of two rows, and one texel beyond each end.
fn read_row<S: Texel, T: Texel>(
    dev: &Device,
    row: &[S],
    sampler: Sampler,
    read: Reader<T>,
) -> Result<Vec<T>> {
    let mut surface = Surface::zeros(dev, Extent::plane(row.len(), 2))?;
    surface.copy_from_slice(&[&surface.to_vec()?[..row.len()], row].concat())?;
    let texture = surface.texture(sampler)?;
    let mut out = dev.zeros(row.len() + 2)?;
    // SAFETY: there is an element for each thread.
    unsafe { read(dev, Launch::new(1, out.len() as u32), &mut out, &texture, 1)? };
    out.to_vec()
}

fn integers_come_as_they_are_stored(dev: &Device) -> Result<()> {
    fn check<T: Texel + Pod + PartialEq + Debug>(dev: &Device, read: Reader<T>) -> Result<()> {
        let row: Vec<T> = from_bytes(&random(37 * size_of::<T>(), |it| it.u8(..)));
        let expected = [&[T::zeroed()], &*row, &[T::zeroed()]].concat();
        let border = Sampler::new().address_mode(AddressMode::Border);
        assert_eq!(read_row(dev, &row, border, read)?, expected);
        let expected = [&row[..1], &*row, &row[36..]].concat();
        assert_eq!(read_row(dev, &row, Sampler::new(), read)?, expected);
        Ok(())
    }
    check(dev, images::read_char2)?;
    check(dev, images::read_uchar4)?;
    check(dev, images::read_short)?;
    check(dev, images::read_ushort2)?;
    check(dev, images::read_int4)?;
    check(dev, images::read_uint1)
}

fn normalized_reads_and_halves_give_floats(dev: &Device) -> Result<()> {
    fn check<S: Texel>(dev: &Device, row: &[S], value: impl Fn(S) -> f32) -> Result<()> {
        let found = read_row(
            dev,
            row,
            Sampler::new().normalized_reads(),
            images::read_float,
        )?;
        let expected = Vec::from_iter(row.iter().copied().map(value));
        assert_eq!(found[1..=row.len()], expected);
        Ok(())
    }
    let words = [
        random(300, |it| it.u16(..)),
        vec![0, 1, 0x7fff, 0x8000, 0x8001, 0xffff],
    ]
    .concat();
    check(dev, &Vec::from_iter(0..=u8::MAX), |it| {
        f32::from(it) / 255.0
    })?;
    check(dev, &Vec::from_iter(i8::MIN..=i8::MAX), |it| {
        (f32::from(it) / 127.0).max(-1.0)
    })?;
    check(dev, &words, |it| f32::from(it) / 65535.0)?;
    check(dev, bytemuck::cast_slice(&words), |it: i16| {
        (f32::from(it) / 32767.0).max(-1.0)
    })?;
    let halves = words
        .iter()
        .map(|it| f16::from_bits(*it))
        .filter(|it| !it.is_nan());
    check(dev, &Vec::from_iter(halves), f16::to_f32)
}

fn a_fetch_outside_its_buffer_gives_zeros(dev: &Device) -> Result<()> {
    let pairs = random(200, |it| [it.i16(..), it.i16(..)]);
    let buffer = dev.upload(&pairs)?;
    let texture = Texture::over_buffer(&buffer.slice(128..133), Sampler::new())?;
    let mut out = dev.zeros(9)?;
    // SAFETY: there is an element for each thread.
    unsafe { images::fetch(dev, Launch::new(1, 9), &mut out, &texture, -2)? };
    let expected = [&[[0; 2]; 2], &pairs[128..133], &[[0; 2]; 2]].concat();
    let expected = expected.iter().map(|it| Int2::from(it.map(i32::from)));
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));

    let words = dev.upload(&[[1, -2], [3, -4]])?;
    let (texture, mut out) = (Texture::over_buffer(&words, Sampler::new())?, dev.zeros(4)?);
    // SAFETY: there is an element for each thread.
    unsafe { images::fetch(dev, Launch::new(1, 4), &mut out, &texture, -1)? };
    assert_eq!(
        out.to_vec()?,
        [[0, 0], [1, -2], [3, -4], [0, 0]].map(Int2::from)
    );

    let bytes = dev.upload(&[[0u8, 51, 204, 255]])?;
    let texture = Texture::over_buffer(&bytes, Sampler::new().normalized_reads())?;
    let found = sample(
        dev,
        &texture,
        (Shape::buffer, Form::plain),
        &[Query::default()],
    )?;
    assert_eq!(found, [[0.0, 0.2, 0.8, 1.0]]);
    Ok(())
}

fn a_gather_gives_one_channel_of_four_texels(dev: &Device) -> Result<()> {
    let texels = [1i8, 2, 3, 4, 5, 6].map(|it| [it, -it]);
    let texture = Surface::upload(dev, Extent::plane(3, 2), &texels)?.texture(Sampler::new())?;
    let mut out = dev.zeros(2)?;
    // SAFETY: the kernel writes two elements.
    unsafe { images::gather(dev, Launch::new(1, 1), &mut out, &texture, 1.75, 1.25)? };
    assert_eq!(
        out.to_vec()?,
        [[5, 6, 3, 2].into(), [-5, -6, -3, -2].into()]
    );
    Ok(())
}
