//! Reading and writing surfaces, from kernels and from the host.

use crate::harness::random;
use conformance_libraries::kernels::hip_images;
use conformance_libraries::kernels::images::{self, Image, cudaSurfaceBoundaryMode as Mode};
use gpu_runtime::texture::{Extent, Filter, Sampler, Surface};
use gpu_runtime::{Device, ErrorKind, Int3, Launch, Result};

cases![
    each_shape_is_read_and_written_in_the_hosts_order,
    an_access_outside_is_skipped_or_clamped,
    // As under nvcc, a trap ends NVIDIA's context.
    a_trap_names_its_line except ["cuda"],
    an_access_may_differ_in_size_from_a_texel,
    a_kernel_fills_each_level_from_the_last,
    texels_move_through_views_and_pinned_memory,
    hip_names_a_face_and_a_layer,
];

/// With the number of slices.
const SHAPES: [(Image, Extent, i32); 7] = [
    (Image::line, Extent::line(7), 1),
    (Image::plane, Extent::plane(7, 3), 1),
    (Image::volume, Extent::volume(7, 3, 2), 2),
    (Image::cube, Extent::cube(3), 6),
    (Image::lines, Extent::line(7).with_layers(3), 3),
    (Image::planes, Extent::plane(7, 3).with_layers(2), 2),
    (Image::cubes, Extent::cube(3).with_layers(2), 12),
];

/// Reads at each place, or writes the values there. `x` counts texels.
fn access(
    surface: &mut Surface<u32>,
    image: Image,
    places: &[[i32; 3]],
    values: Option<&[u32]>,
    mode: Mode,
) -> Result<Vec<u32>> {
    let dev = &surface.device().clone();
    let places = dev.upload(&Vec::from_iter(
        places.iter().map(|&[x, y, z]| Int3::from([4 * x, y, z])),
    ))?;
    let mut words = dev.upload(values.unwrap_or(&vec![!0; places.len()]))?;
    let (launch, writes) = (Launch::new(1, places.len() as u32), values.is_some());
    // SAFETY: there is a place and a word for each thread.
    unsafe {
        images::access(
            dev, launch, &mut words, surface, image, &places, writes, mode,
        )?
    };
    words.to_vec()
}

fn each_shape_is_read_and_written_in_the_hosts_order(dev: &Device) -> Result<()> {
    for (image, extent, _) in SHAPES {
        let [width, height, _] = extent.size().map(|it| it as i32);
        let place = |index: i32| {
            [
                index % width,
                index / width % height,
                index / width / height,
            ]
        };
        let places = Vec::from_iter((0..extent.texels() as i32).map(place));
        let mut texels = random(places.len(), |it| it.u32(..));
        let mut surface = Surface::upload(dev, extent, &texels)?;
        assert_eq!(
            access(
                &mut surface,
                image,
                &places,
                None,
                Mode::cudaBoundaryModeTrap
            )?,
            texels,
            "{extent}"
        );
        texels.reverse();
        access(
            &mut surface,
            image,
            &places,
            Some(&texels),
            Mode::cudaBoundaryModeTrap,
        )?;
        assert_eq!(surface.to_vec()?, texels, "{extent}");
    }
    Ok(())
}

fn an_access_outside_is_skipped_or_clamped(dev: &Device) -> Result<()> {
    for (image, extent, slices) in SHAPES {
        let sides = [extent.size()[0] as i32, extent.size()[1] as i32, slices];
        let texels = Vec::from_iter(1..=extent.texels() as u32);
        for axis in (0..3).filter(|axis| sides[*axis] > 1) {
            for beyond in [-1, sides[axis], 1000] {
                let (mut place, mut nearest) = ([0; 3], [0; 3]);
                // Layers and faces have no sign.
                let is_before = beyond < 0 && (axis < 2 || image == Image::volume);
                (place[axis], nearest[axis]) =
                    (beyond, if is_before { 0 } else { sides[axis] - 1 });
                let index = ((nearest[2] * sides[1] + nearest[1]) * sides[0] + nearest[0]) as usize;
                let mut surface = Surface::upload(dev, extent, &texels)?;
                let mut run = |values, mode| access(&mut surface, image, &[place], values, mode);
                assert_eq!(
                    run(None, Mode::cudaBoundaryModeZero)?,
                    [0],
                    "{extent} at {place:?}"
                );
                assert_eq!(
                    run(None, Mode::cudaBoundaryModeClamp)?,
                    [texels[index]],
                    "{extent} at {place:?}"
                );
                run(Some(&[777]), Mode::cudaBoundaryModeClamp)?;
                run(Some(&[888]), Mode::cudaBoundaryModeZero)?;
                let mut expected = texels.clone();
                expected[index] = 777;
                assert_eq!(surface.to_vec()?, expected, "{extent} at {place:?}");
            }
        }
    }
    Ok(())
}

fn a_trap_names_its_line(dev: &Device) -> Result<()> {
    let mut surface = Surface::zeros(dev, Extent::plane(7, 3))?;
    let error = access(
        &mut surface,
        Image::plane,
        &[[7, 0, 0]],
        None,
        Mode::cudaBoundaryModeTrap,
    )
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelFailed);
    let text = error.to_string();
    assert!(
        text.contains("within the surface") && text.contains("images.cu:"),
        "{text}"
    );
    Ok(())
}

fn an_access_may_differ_in_size_from_a_texel(dev: &Device) -> Result<()> {
    let row = random(18, |it| it.u16(..));
    let mut surface = Surface::upload(dev, Extent::plane(18, 2), &[&*row, &[0; 18]].concat())?;
    // SAFETY: a row has more than 32 bytes.
    unsafe { images::move_row(dev, Launch::new(1, 1), &mut surface)? };
    assert_eq!(surface.to_vec()?, [&*row, &row[..16], &[0; 2]].concat());
    Ok(())
}

fn a_kernel_fills_each_level_from_the_last(dev: &Device) -> Result<()> {
    let mut texels = random(64, |it| f32::from(it.u8(..)));
    let mut surface = Surface::upload(dev, Extent::plane(8, 8).with_levels(4), &texels)?;
    let mipmap = surface.texture(
        Sampler::new()
            .filter(Filter::Linear)
            .normalized_coordinates(),
    )?;
    assert_eq!(surface.level(2)?.to_vec()?, [0.0; 4]);
    for (index, side) in [(1, 4), (2, 2), (3, 1)] {
        let (mut level, launch) = (
            surface.level(index)?,
            Launch::new(1, (side as u32, side as u32)),
        );
        assert_eq!(level.extent(), Extent::plane(side, side));
        // SAFETY: there is a texel for each thread, and the kernel reads another level.
        unsafe { images::halve(dev, launch, &mut level, &mipmap, (index - 1) as f32)? };
        let mean = |texel: usize| {
            let corner = texel / side * 4 * side + texel % side * 2;
            [0, 1, 2 * side, 2 * side + 1]
                .map(|it| texels[corner + it] / 4.0)
                .iter()
                .sum()
        };
        texels = (0..side * side).map(mean).collect();
        assert_eq!(level.to_vec()?, texels);
    }
    Ok(())
}

fn texels_move_through_views_and_pinned_memory(dev: &Device) -> Result<()> {
    let bytes = random(200, |it| it.u8(..));
    let (mut buffer, mut pinned) = (dev.upload(&bytes)?, dev.pinned(105)?);
    let mut surface = Surface::zeros(dev, Extent::volume(7, 5, 3))?;
    surface.copy_from_buffer(dev, &buffer.slice(3..108))?;
    surface.copy_to_buffer(dev, &mut pinned)?;
    surface.copy_to_buffer(dev, &mut buffer.slice_mut(95..))?;
    assert_eq!(pinned.as_slice()?, &bytes[3..108]);
    assert_eq!(buffer.to_vec()?, [&bytes[..95], &bytes[3..108]].concat());
    Ok(())
}

fn hip_names_a_face_and_a_layer(dev: &Device) -> Result<()> {
    let texels = [1, 2, 3, 4].map(|it| [it, 10 + it, 20 + it, 30 + it]);
    let texture =
        Surface::<[u8; 4]>::upload(dev, Extent::plane(2, 2), &texels)?.texture(Sampler::new())?;
    let mut cubes = Surface::<[u8; 4]>::zeros(dev, Extent::cube(2).with_layers(2))?;
    // SAFETY: the kernel takes no buffer. Its threads outside the face write nothing.
    unsafe { hip_images::paint_face(dev, Launch::new(1, (3, 3)), &mut cubes, &texture, 2, 1)? };
    let mut expected = [[0; 4]; 48];
    expected[32..36].copy_from_slice(&texels.map(|texel| texel.map(|it| 2 * it)));
    assert_eq!(cubes.to_vec()?, expected);
    Ok(())
}
