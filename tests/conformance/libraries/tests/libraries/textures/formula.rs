//! Sampling, against the formulas of CUDA's programming guide in `f64`.
//!
//! Points lie on quarters of a texel and texels are small integers, so no weight or sum is rounded.

use super::sample;
use crate::harness::random;
use conformance_libraries::kernels::sampling::{Form, Query, Shape};
use gpu_runtime::texture::{AddressMode, Extent, Filter, Sampler, Surface, Texture};
use gpu_runtime::{Device, Float4, Result};

cases![
    every_filter_and_address_mode,
    layers_do_not_blend,
    a_direction_picks_a_face_of_a_cube,
    levels_come_from_a_number_or_from_gradients,
    a_texture_over_rows_skips_their_padding,
];

const MODES: [AddressMode; 4] = [
    AddressMode::Clamp,
    AddressMode::Border,
    AddressMode::Wrap,
    AddressMode::Mirror,
];

fn texels(len: usize) -> Vec<f32> {
    random(len, |rng| rng.i8(..).into())
}

fn query([x, y, z]: [f64; 3]) -> Query {
    Query {
        x: x as f32,
        y: y as f32,
        z: z as f32,
        ..Query::default()
    }
}

/// Points in and around a texture, in texels.
fn points(size: [usize; 3]) -> Vec<[f64; 3]> {
    random(150, |rng| {
        size.map(|side| f64::from(rng.i32(-6 * side as i32..10 * side as i32)) / 4.0)
    })
}

/// The indices along one axis and their weights. The border has no index.
fn taps(x: f64, side: usize, filter: Filter, mode: AddressMode) -> Vec<(Option<usize>, f64)> {
    let side = side as i64;
    let resolve = |index: f64| match (index as i64, mode) {
        (index, AddressMode::Clamp) => Some(index.clamp(0, side - 1) as usize),
        (index, AddressMode::Wrap) => Some(index.rem_euclid(side) as usize),
        (index, AddressMode::Mirror) => {
            let index = index.rem_euclid(2 * side);
            Some(index.min(2 * side - 1 - index) as usize)
        }
        (index, _) => (0..side).contains(&index).then_some(index as usize),
    };
    let (first, share) = ((x - 0.5).floor(), (x - 0.5).rem_euclid(1.0));
    match filter {
        Filter::Point => vec![(resolve(x.floor()), 1.0)],
        _ => vec![(resolve(first), 1.0 - share), (resolve(first + 1.0), share)],
    }
}

fn expected(
    texels: &[f32],
    size: [usize; 3],
    at: &[f64],
    filter: Filter,
    modes: [AddressMode; 3],
) -> f32 {
    let mut terms = vec![(Some(0), 1.0)];
    for axis in (0..at.len()).rev() {
        let along = taps(at[axis], size[axis], filter, modes[axis]);
        let extend = |(outer, weight): (Option<usize>, f64)| {
            along.iter().map(move |(inner, share)| {
                let index = outer.zip(*inner).map(|(a, b)| a * size[axis] + b);
                (index, weight * share)
            })
        };
        terms = terms.into_iter().flat_map(extend).collect();
    }
    let term = |(index, weight): (Option<usize>, f64)| {
        index.map_or(0.0, |it| weight * f64::from(texels[it]))
    };
    terms.into_iter().map(term).sum::<f64>() as f32
}

fn every_filter_and_address_mode(dev: &Device) -> Result<()> {
    for (shape, axes, extent) in [
        (Shape::line, 1, Extent::line(8)),
        (Shape::plane, 2, Extent::plane(8, 4)),
        (Shape::volume, 3, Extent::volume(2, 8, 4)),
    ] {
        let (size, texels) = (extent.size(), texels(extent.texels()));
        let quads = Vec::from_iter(texels.iter().map(|it| [*it; 4]));
        let (surface, points) = (Surface::upload(dev, extent, &quads)?, points(size));
        for (filter, turn) in [Filter::Point, Filter::Linear]
            .into_iter()
            .flat_map(|it| (0..7).map(move |turn| (it, turn)))
        {
            let is_normalized = turn < 4;
            let choices = [4, 4, 4, 4, 2, 2, 1][turn];
            let modes = [0, 1, 2].map(|axis| MODES[(turn + axis) % choices]);
            let mut sampler = Sampler::new().filter(filter).address_modes(modes);
            let mut unit = [1.0; 3];
            if is_normalized {
                (sampler, unit) = (sampler.normalized_coordinates(), size.map(|it| it as f64));
            }
            let queries = points
                .iter()
                .map(|at| query([0, 1, 2].map(|it| at[it] / unit[it])));
            let found = sample(
                dev,
                &surface.texture(sampler)?,
                (shape, Form::plain),
                &Vec::from_iter(queries),
            )?;
            for (at, found) in points.iter().zip(found) {
                let expected = expected(&texels, size, &at[..axes], filter, modes);
                assert_eq!(found, [expected; 4], "{extent} at {at:?} with {sampler:?}");
            }
        }
    }
    Ok(())
}

fn layers_do_not_blend(dev: &Device) -> Result<()> {
    for (shape, axes, layer) in [
        (Shape::lines, 1, Extent::line(5)),
        (Shape::planes, 2, Extent::plane(5, 3)),
    ] {
        let (size, texels) = (layer.size(), texels(3 * layer.texels()));
        let surface = Surface::upload(dev, layer.with_layers(3), &texels)?;
        let texture = surface.texture(Sampler::new().filter(Filter::Linear))?;
        let points = points(size);
        // One past the last is the last.
        let queries = Vec::from_iter(points.iter().zip(0..).map(|(at, index)| Query {
            layer: index % 4,
            ..query(*at)
        }));
        let found = sample(dev, &texture, (shape, Form::plain), &queries)?;
        for ((at, query), found) in points.iter().zip(queries).zip(found) {
            let texels = &texels[query.layer.min(2) as usize * layer.texels()..];
            let expected = expected(texels, size, &at[..axes], Filter::Linear, [MODES[0]; 3]);
            assert_eq!(found[0], expected, "{query:?}");
        }
    }
    Ok(())
}

fn a_direction_picks_a_face_of_a_cube(dev: &Device) -> Result<()> {
    for (shape, extent) in [
        (Shape::cube, Extent::cube(4)),
        (Shape::cubes, Extent::cube(4).with_layers(2)),
    ] {
        let numbers = Vec::from_iter((0..extent.texels()).map(|it| it as f32));
        let texture = Surface::upload(dev, extent, &numbers)?.texture(Sampler::new())?;
        let towards = |texel: usize| {
            let [s, t] = [texel % 4, texel / 4 % 4].map(|it| 2.0 * it as f64 - 3.0);
            let faces = [
                [4.0, -t, -s],
                [-4.0, -t, s],
                [s, 4.0, t],
                [s, -4.0, -t],
                [s, -t, 4.0],
                [-s, -t, -4.0],
            ];
            Query {
                layer: texel as i32 / 96,
                ..query(faces[texel / 16 % 6])
            }
        };
        let queries = Vec::from_iter((0..numbers.len()).map(towards));
        let found = sample(dev, &texture, (shape, Form::plain), &queries)?;
        assert_eq!(Vec::from_iter(found.iter().map(|it| it[0])), numbers);
    }
    Ok(())
}

fn levels_come_from_a_number_or_from_gradients(dev: &Device) -> Result<()> {
    let mut surface = Surface::zeros(dev, Extent::plane(16, 8).with_levels(5))?;
    for index in 1..5 {
        let mut level = surface.level(index)?;
        level.copy_from_slice(&vec![index as f32; level.extent().texels()])?;
    }
    let levels = |filter, form, queries: &[Query]| -> Result<Vec<f32>> {
        let texture = surface.texture(
            Sampler::new()
                .normalized_coordinates()
                .mipmap_filter(filter),
        )?;
        let found = sample(dev, &texture, (Shape::plane, form), queries)?;
        Ok(found.iter().map(|it| it[0]).collect())
    };
    let asked = [-1.0, 0.25, 1.0, 2.75, 9.0].map(|level| Query {
        level,
        ..Query::default()
    });
    assert_eq!(
        levels(Filter::Linear, Form::level, &asked)?,
        [0.0, 0.25, 1.0, 2.75, 4.0]
    );
    assert_eq!(
        levels(Filter::Point, Form::level, &asked)?,
        [0.0, 0.0, 1.0, 3.0, 4.0]
    );
    assert_eq!(levels(Filter::Linear, Form::plain, &asked)?, [0.0; 5]);

    // The level is the logarithm of the longer step, in texels.
    let steps = [
        (0.5, 0.0),
        (2.0, 0.0),
        (1.0, -4.0),
        (-8.0, 0.5),
        (99.0, 0.0),
    ]
    .map(|(x, y)| Query {
        dx: Float4::from([x / 16.0, 0.0, 0.0, 0.0]),
        dy: Float4::from([0.0, y / 8.0, 0.0, 0.0]),
        ..Query::default()
    });
    assert_eq!(
        levels(Filter::Point, Form::gradient, &steps)?,
        [0.0, 1.0, 2.0, 3.0, 4.0]
    );
    Ok(())
}

fn a_texture_over_rows_skips_their_padding(dev: &Device) -> Result<()> {
    let (size, texels) = ([4, 2, 1], texels(8));
    // The view starts 512 bytes in, and ends with the last texel.
    let padded = [&[f32::NAN; 128], &texels[..4], &[f32::NAN; 4], &texels[4..]].concat();
    let (buffer, points) = (dev.upload(&padded)?, points(size));
    let queries = Vec::from_iter(
        points
            .iter()
            .map(|at| query([at[0] / 4.0, at[1] / 2.0, 0.0])),
    );
    for mode in MODES {
        let sampler = Sampler::new()
            .filter(Filter::Linear)
            .address_mode(mode)
            .normalized_coordinates();
        let texture = Texture::over_rows(&buffer.slice(128..), (4, 2), 8, sampler)?;
        let found = sample(dev, &texture, (Shape::plane, Form::plain), &queries)?;
        for (at, found) in points.iter().zip(found) {
            let expected = expected(&texels, size, &at[..2], Filter::Linear, [mode; 3]);
            assert_eq!(found[0], expected, "at {at:?} with {mode:?}");
        }
    }
    Ok(())
}
