//! What is refused, in the same words on every device, and what the simulator finds.

use super::ordering::{WIDTH, add_one, row};
use super::sample;
use conformance_libraries::kernels::images;
use conformance_libraries::kernels::sampling::{Form, Query, Shape};
use gpu_runtime::texture::{AddressMode, Extent, Filter, Sampler, Surface, Texture};
use gpu_runtime::{Device, ErrorKind, Launch, Result, null};
use std::fmt::Debug;

cases![
    bad_extents_are_refused,
    the_largest_sides_are_allowed,
    samplers_that_cuda_would_ignore_are_refused,
    bad_layouts_over_a_buffer_are_refused,
    another_devices_images_are_refused,
    sampling_what_the_launch_wrote_is_a_finding except ["cpu", "cuda", "hip"],
    misusing_a_texture_is_a_finding except ["cpu", "cuda", "hip"],
];

#[track_caller]
fn fails<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(
            error.to_string().contains(part),
            "{part:?} is not in: {error}"
        );
    }
}

#[track_caller]
fn refused<T: Debug>(result: Result<T>, part: &str) {
    fails(result, ErrorKind::InvalidArgument, &[part]);
}

fn bad_extents_are_refused(dev: &Device) -> Result<()> {
    for (extent, reason) in [
        (Extent::plane(4, 0), "a plane of 4 x 0 has no texels"),
        (Extent::line(4).with_layers(0), "in 0 layers has no texels"),
        (
            Extent::line(4).with_levels(0),
            "with 0 levels has no texels",
        ),
        (Extent::line(32769), "width can be at most 32768"),
        (Extent::plane(1, 65537), "height can be at most 65536"),
        (
            Extent::plane(32769, 1).with_levels(2),
            "width can be at most 32768",
        ),
        (
            Extent::volume(usize::MAX, 9, usize::MAX),
            "width can be at most 16384",
        ),
        (Extent::cube(1).with_layers(342), "it can have 341 layers"),
        (Extent::line(1).with_layers(2049), "it can have 2048 layers"),
        (
            Extent::volume(2, 2, 2).with_layers(2),
            "only lines, planes and cubes",
        ),
        (Extent::plane(7, 2).with_levels(4), "it can have 3 levels"),
    ] {
        refused(Surface::<u8>::zeros(dev, extent), reason);
    }
    let plane = Extent::plane(3, 2);
    refused(
        Surface::upload(dev, plane, &[0u8; 5]),
        "a plane of 3 x 2 has 6 texels, not 5",
    );
    let mut surface = Surface::<u8>::zeros(dev, plane)?;
    refused(
        surface.copy_to_buffer(dev, &mut dev.zeros(7)?),
        "6 texels, not 7",
    );
    refused(surface.level(1), "has no level 1");
    let huge = Surface::<[f32; 4]>::zeros(dev, Extent::volume(16384, 16384, 16384)).unwrap_err();
    assert!(
        matches!(huge.kind(), ErrorKind::OutOfMemory { .. }),
        "{huge}"
    );
    Ok(())
}

fn the_largest_sides_are_allowed(dev: &Device) -> Result<()> {
    for extent in [
        Extent::line(32768).with_levels(16),
        Extent::plane(131072, 1),
        Extent::plane(1, 65536),
        Extent::plane(1, 32768).with_layers(1).with_levels(16),
        Extent::volume(1, 1, 16384).with_levels(15),
        Extent::line(1).with_layers(2048),
        Extent::cube(1).with_layers(341),
    ] {
        let texels = Vec::from_iter((0..extent.texels()).map(|it| it as u8));
        let surface = Surface::upload(dev, extent, &texels)?;
        surface.texture(Sampler::new().normalized_coordinates())?;
        assert!(surface.to_vec()? == texels, "{extent}");
    }
    Ok(())
}

fn samplers_that_cuda_would_ignore_are_refused(dev: &Device) -> Result<()> {
    let (plain, plane) = (Sampler::new(), Extent::plane(2, 2));
    let (bytes, words) = (
        Surface::<u8>::zeros(dev, plane)?,
        Surface::<i32>::zeros(dev, plane)?,
    );
    refused(
        bytes.texture(plain.filter(Filter::Linear)),
        "need `normalized_reads`",
    );
    refused(
        bytes.texture(plain.address_mode(AddressMode::Wrap)),
        "need `normalized_coordinates`",
    );
    refused(words.texture(plain.normalized_reads()), "32-bit integers");
    refused(
        words.texture(plain.filter(Filter::Linear)),
        "32-bit integers",
    );
    let mipmap = Surface::<f32>::zeros(dev, plane.with_levels(2))?;
    refused(
        mipmap.texture(plain),
        "a mipmap needs `normalized_coordinates`",
    );
    let buffer = dev.zeros::<f32>(4)?;
    refused(
        Texture::over_buffer(&buffer, plain.filter(Filter::Linear)),
        "takes an index",
    );
    Ok(())
}

fn bad_layouts_over_a_buffer_are_refused(dev: &Device) -> Result<()> {
    let (plain, buffer) = (Sampler::new(), dev.zeros::<f32>(200)?);
    refused(
        Texture::over_buffer(&buffer.slice(64..), plain),
        "starts 256 bytes into",
    );
    refused(
        Texture::over_buffer(&buffer.slice(..0), plain),
        "has 0 elements",
    );
    refused(
        Texture::over_buffer(&buffer.device_ptr(), plain),
        "only over a `Buffer`",
    );
    refused(
        Texture::over_buffer(&dev.pinned::<f32>(4)?, plain),
        "only over a `Buffer`",
    );
    refused(
        Texture::over_rows(&buffer, (10, 2), 10, plain),
        "a multiple of 8 that is at least the width, such as 16",
    );
    refused(Texture::over_rows(&buffer, (10, 2), 8, plain), "such as 16");
    refused(Texture::over_rows(&buffer, (9, 13), 16, plain), "need 201");
    refused(Texture::over_rows(&buffer, (9, 0), 16, plain), "not 9 x 0");
    refused(
        Texture::over_rows(&buffer, (9, 9), 1 << 62, plain),
        "can be at most",
    );
    Ok(())
}

fn another_devices_images_are_refused(dev: &Device) -> Result<()> {
    let other = Device::open(if dev.name() == "cpu" { "sim" } else { "cpu" })?;
    let ((mut here, _), (mut there, texture)) = (row(dev, 0.0)?, row(&other, 0.0)?);
    let place = format!("is on {}, not on {}", other.name(), dev.name());
    refused(
        add_one(dev, &mut here, &texture),
        &format!("argument `in`: the texture {place}"),
    );
    refused(
        add_one(dev, &mut there, null()),
        &format!("argument `out`: the surface {place}"),
    );
    refused(
        here.copy_from_buffer(dev, &other.zeros(WIDTH)?),
        &format!("the buffer {place}"),
    );
    refused(
        there.copy_to_buffer(dev, &mut dev.zeros(WIDTH)?),
        &format!("the surface {place}"),
    );
    refused(
        texture.lend(dev.default_stream()?, drop),
        &format!("the texture {place}"),
    );
    Ok(())
}

fn sampling_what_the_launch_wrote_is_a_finding(dev: &Device) -> Result<()> {
    let ((mut surface, texture), mut out) = (row(dev, 0.0)?, dev.zeros(WIDTH)?);
    // SAFETY: the simulator stops the kernel at its race.
    unsafe {
        images::read_back(
            dev,
            Launch::new(1, WIDTH as u32),
            &mut out,
            &mut surface,
            &texture,
        )?
    };
    let parts = [
        "data race",
        "a texture does not see what its own launch writes",
        "images.cu:",
    ];
    fails(out.to_vec(), ErrorKind::KernelFailed, &parts);
    Ok(())
}

fn misusing_a_texture_is_a_finding(dev: &Device) -> Result<()> {
    let finds = |texture: &dyn gpu_runtime::texture::UntypedTexture, shape, part: &str| {
        let found = sample(dev, texture, (shape, Form::plain), &[Query::default()]);
        fails(found, ErrorKind::KernelFailed, &[part, "sampling.cu:"]);
    };
    finds(null(), Shape::plane, "the handle is not null");
    finds(
        &row(dev, 0.0)?.1,
        Shape::volume,
        "the function suits the image's shape",
    );
    let bytes = Surface::<u8>::zeros(dev, Extent::plane(2, 2))?.texture(Sampler::new())?;
    finds(&bytes, Shape::plane, "the texture gives floats");
    Ok(())
}
