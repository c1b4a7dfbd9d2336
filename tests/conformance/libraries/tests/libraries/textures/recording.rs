//! Replays what nvcc's build read on NVIDIA's texture units. See `recordings/textures.cu`.
//!
//! `TEXTURE_RECORDING` names another recording, such as a longer one.

use super::{from_bytes, sample};
use bytemuck::Pod;
use conformance_libraries::kernels::sampling::{self, Form, Shape};
use gpu_runtime::texture::{AddressMode, Extent, Filter, Sampler, Surface, Texel};
use gpu_runtime::{Device, DeviceKind, Launch, Result};
use half::f16;

cases![reads_what_the_hardware_read];

struct Case<'a> {
    title: &'a str,
    seed: u32,
    shape: Shape,
    form: Form,
    extent: Extent,
    levels: usize,
    channel: &'a str,
    channels: usize,
    sampler: Sampler,
    /// The length of each axis in coordinates.
    reach: [f32; 3],
    bits: Vec<u32>,
}

impl<'a> Case<'a> {
    fn parse(line: &'a str) -> Self {
        let (title, bits) = line.split_once(':').unwrap();
        let words = Vec::from_iter(title.split(' '));
        let number = |index: usize| words[index].parse::<usize>().unwrap();
        let choice =
            |index: usize, names: &str| names.split(' ').position(|it| it == words[index]).unwrap();
        let [width, height, depth, layers, levels] = [3, 4, 5, 6, 7].map(number);
        let extent = match words[1].trim_end_matches('s') {
            "line" => Extent::line(width),
            "plane" => Extent::plane(width, height),
            "volume" => Extent::volume(width, height, depth),
            _ => Extent::cube(width),
        };
        let filter = |index| [Filter::Point, Filter::Linear][choice(index, "point linear")];
        let modes = [
            AddressMode::Wrap,
            AddressMode::Clamp,
            AddressMode::Mirror,
            AddressMode::Border,
        ];
        let modes = [12, 13, 14].map(|index| modes[choice(index, "wrap clamp mirror border")]);
        let sampler = Sampler::new().normalized_reads().address_modes(modes);
        let sampler = sampler.filter(filter(10)).mipmap_filter(filter(11));
        let (sampler, reach) = match words[15] {
            "normalized" => (sampler.normalized_coordinates(), [1.0; 3]),
            _ => (sampler, extent.size().map(|it| it as f32)),
        };
        Self {
            title,
            seed: number(0) as u32,
            shape: Shape(choice(1, "buffer line plane volume cube lines planes cubes") as i32),
            form: Form(choice(2, "plain level gradient gather") as i32),
            extent: if layers > 0 {
                extent.with_layers(layers)
            } else {
                extent
            }
            .with_levels(levels),
            levels,
            channel: words[8],
            channels: number(9),
            sampler,
            reach,
            bits: bits
                .split_whitespace()
                .map(|it| u32::from_str_radix(it, 16).unwrap())
                .collect(),
        }
    }

    fn fidelity(&self, dev: &Device) -> Fidelity {
        let side = self.extent.size().into_iter().max().unwrap();
        match self.form {
            _ if dev.kind() == DeviceKind::Cuda => Fidelity::Exact,
            Form::gradient => Fidelity::EstimatedLevel,
            _ if side > if self.levels > 1 { 4096 } else { 65536 } => Fidelity::NearWeights,
            _ => Fidelity::Exact,
        }
    }

    fn replay<T: Texel + Pod>(&self, dev: &Device) -> Result<Vec<Read>> {
        let mut surface = Surface::<T>::zeros(dev, self.extent)?;
        let float_bits = self
            .channel
            .strip_prefix('f')
            .map_or(0, |it| it.parse().unwrap());
        for index in 0..self.levels {
            let mut level = surface.level(index)?;
            let len = level.extent().texels();
            let mut words = dev.zeros((len * size_of::<T>()).div_ceil(4))?;
            let (count, seed) = (words.len(), self.seed * 16 + index as u32);
            // SAFETY: there are `count` words.
            unsafe {
                sampling::draw_texels(
                    dev,
                    Launch::for_len(count),
                    &mut words,
                    count as i32,
                    seed,
                    float_bits,
                )?
            };
            level.copy_from_slice(&from_bytes(bytemuck::cast_slice(&words.to_vec()?))[..len])?;
        }

        let width = if self.form == Form::gather {
            4
        } else {
            self.channels
        };
        let count = self.bits.len() / width;
        let (mut queries, launch) = (dev.zeros(count)?, Launch::for_len(count));
        let is_cube = [Shape::cube, Shape::cubes].contains(&self.shape);
        // SAFETY: there are `count` queries.
        unsafe {
            sampling::draw_queries(
                dev,
                launch,
                &mut queries,
                count as i32,
                self.seed,
                self.reach.into(),
                is_cube,
            )?
        };
        let queries = queries.to_vec()?;
        let found = sample(
            dev,
            &surface.texture(self.sampler)?,
            (self.shape, self.form),
            &queries,
        )?;

        let reads = queries.iter().zip(&found).zip(self.bits.chunks(width));
        let read = |((query, found), bits): ((_, &[f32; 4]), &[u32])| {
            let (found, recorded) = (&found[..width], bytemuck::cast_slice::<u32, f32>(bits));
            Read {
                fidelity: self.fidelity(dev),
                is_near: found
                    .iter()
                    .zip(recorded)
                    .all(|(a, b)| (a - b).abs() < 0.04),
                difference: (bytemuck::cast_slice::<f32, u32>(found) != bits)
                    .then(|| format!("{}: {found:?} for {recorded:?} at {query:?}\n", self.title)),
            }
        };
        Ok(reads.map(read).collect())
    }
}

/// What docs/textures.md claims for a read.
#[derive(Clone, Copy, PartialEq)]
enum Fidelity {
    Exact,
    NearWeights,
    EstimatedLevel,
}

struct Read {
    fidelity: Fidelity,
    /// Within what a few steps of a weight or a level can change.
    is_near: bool,
    difference: Option<String>,
}

fn reads_what_the_hardware_read(dev: &Device) -> Result<()> {
    let other =
        std::env::var_os("TEXTURE_RECORDING").map(|it| std::fs::read_to_string(it).unwrap());
    let text = other
        .as_deref()
        .unwrap_or(include_str!("../../../recordings/textures.txt"));
    let mut reads = Vec::new();
    for case in text.lines().skip(1).map(Case::parse) {
        macro_rules! replay {
            ($($channel:ident)*) => {
                match (case.channel, case.channels) {
                    $(
                        (stringify!($channel), 1) => case.replay::<$channel>(dev),
                        (stringify!($channel), 2) => case.replay::<[$channel; 2]>(dev),
                        (stringify!($channel), 4) => case.replay::<[$channel; 4]>(dev),
                    )*
                    _ => panic!("no texel fits {}", case.title),
                }
            };
        }
        reads.extend(replay!(f32 f16 u8 i8 u16 i16)?);
    }
    let of = |fidelity| reads.iter().filter(move |it| it.fidelity == fidelity);
    let differences =
        |fidelity| Vec::from_iter(of(fidelity).filter_map(|it| it.difference.as_deref()));
    let far = |fidelity| of(fidelity).filter(|it| !it.is_near).count();

    // A cube's coordinates come from an approximate reciprocal, which shows only in a long recording.
    let (exact, wrong) = (of(Fidelity::Exact).count(), differences(Fidelity::Exact));
    assert!(
        exact > 1000 && wrong.len() <= exact / 10_000,
        "{}",
        wrong.concat()
    );
    assert_eq!(far(Fidelity::Exact) + far(Fidelity::NearWeights), 0);
    let estimated = Fidelity::EstimatedLevel;
    let (all, differing, far) = (
        of(estimated).count(),
        differences(estimated).len(),
        far(estimated),
    );
    assert!(
        differing <= all * 15 / 100 && far <= all * 4 / 100,
        "{differing} of {all} differ, {far} by much"
    );
    Ok(())
}
