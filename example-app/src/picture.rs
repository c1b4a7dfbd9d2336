//! A picture in device memory, and the launches that filter it.

use crate::filter::{Effect, Filter};
use crate::kernels::blur::{self, Size};
use crate::kernels::edges::{self, Style};
use crate::kernels::{LEVELS, TILE, equalize, rotate};
use anyhow::{Context, Result, ensure};
use gpu_runtime::texture::{self, AddressMode, Extent, Sampler, Surface};
use gpu_runtime::{Buffer, Device, Float4, Launch, UChar4, UShort4};
use image::RgbaImage;

/// The kernels index with `int`, and reach a little past the border.
const MAX_PIXELS: u64 = 1 << 30;

/// The blur that `sharpen` subtracts.
const SHARPEN_SIGMA: f32 = 1.5;

/// Enough that merging a block's histogram costs little beside counting it.
const PIXELS_PER_HISTOGRAM_BLOCK: u32 = 16 << 10;

/// An RGBA picture on a device.
pub struct Picture {
    device: Device,
    size: Size,
    /// Holds `size.width * size.height` pixels, which the launches below rely on.
    pixels: Buffer<UChar4>,
}

impl Picture {
    /// Copies `image` to `device`.
    pub fn upload(device: &Device, image: &RgbaImage) -> Result<Self> {
        let (width, height) = image.dimensions();
        let count = u64::from(width) * u64::from(height);
        ensure!(
            (1..=MAX_PIXELS).contains(&count),
            "a picture must have from 1 to {MAX_PIXELS} pixels, not {width} x {height}"
        );
        // The bytes of an image need not be aligned as a `uchar4` is.
        let pixels = bytemuck::pod_collect_to_vec::<u8, UChar4>(image);
        Ok(Self {
            device: device.clone(),
            size: Size {
                width: width as i32,
                height: height as i32,
            },
            pixels: device.upload(&pixels)?,
        })
    }

    /// Waits for the filters, and copies the result back.
    pub fn download(&self) -> Result<RgbaImage> {
        let bytes = bytemuck::cast_slice(&self.pixels.to_vec()?).to_vec();
        RgbaImage::from_raw(self.size.width as u32, self.size.height as u32, bytes)
            .context("the device returned too few pixels")
    }

    /// Starts a filter. It runs after those before it, and this call does not wait.
    pub fn apply(&mut self, filter: Filter) -> Result<()> {
        let setting = filter.setting();
        match filter.effect() {
            Effect::Equalize => self.equalize(setting)?,
            Effect::Blur => self.pixels = self.blurred(setting)?,
            Effect::Sharpen => self.sharpen(setting)?,
            Effect::Edges => self.pixels = self.edges(setting, Style::Sketch)?,
            Effect::Ink => self.pixels = self.edges(setting, Style::Ink)?,
            Effect::Rotate => self.rotate(setting)?,
        }
        Ok(())
    }

    fn equalize(&mut self, limit: f32) -> Result<()> {
        let (dev, count) = (&self.device, self.count());
        let mut counts = dev.zeros::<u32>(LEVELS as usize)?;
        let mut gains = dev.zeros::<f32>(LEVELS as usize)?;
        let counting = Launch::new(count.div_ceil(PIXELS_PER_HISTOGRAM_BLOCK), LEVELS);
        let each_pixel = Launch::for_len(self.pixels.len());
        // SAFETY: both tables hold `LEVELS` entries, and the blocks that index them by thread have
        // that many threads. There are `count` pixels.
        unsafe {
            equalize::histogram(dev, counting, &mut counts, &self.pixels, count)?;
            equalize::gains(dev, Launch::new(1, LEVELS), &mut gains, &counts, limit)?;
            equalize::apply(dev, each_pixel, &mut self.pixels, count, &gains)?;
        }
        Ok(())
    }

    fn blurred(&self, sigma: f32) -> Result<Buffer<UChar4>> {
        let (dev, size) = (&self.device, self.size);
        let weights = dev.upload(&gaussian(sigma))?;
        let taps = weights.len() as i32;
        let tile_len = TILE as usize * (TILE as usize + weights.len() - 1);
        let launch = self.tiles().shared_bytes(tile_len * size_of::<Float4>());
        let mut rows = dev.zeros(self.pixels.len())?;
        let mut out = dev.zeros(self.pixels.len())?;
        // SAFETY: the three pictures have `size`, there are `taps` weights, and the launch is tiled
        // with the shared memory that blur.cu asks for.
        unsafe {
            blur::rows(dev, launch, &mut rows, &self.pixels, size, &weights, taps)?;
            blur::columns(dev, launch, &mut out, &rows, size, &weights, taps)?;
        }
        Ok(out)
    }

    fn sharpen(&mut self, amount: f32) -> Result<()> {
        let (dev, count) = (&self.device, self.count());
        let blurred = self.blurred(SHARPEN_SIGMA)?;
        let launch = Launch::for_len(self.pixels.len());
        // SAFETY: both pictures hold `count` pixels.
        unsafe { blur::unsharp(dev, launch, &mut self.pixels, &blurred, count, amount)? };
        Ok(())
    }

    fn edges(&self, strength: f32, style: Style) -> Result<Buffer<UChar4>> {
        let (dev, launch, size) = (&self.device, self.tiles(), self.size);
        let mut out = dev.zeros(self.pixels.len())?;
        // SAFETY: both pictures have `size`, and the launch is tiled.
        unsafe { edges::draw(dev, launch, &mut out, &self.pixels, size, strength, style)? };
        Ok(out)
    }

    fn rotate(&mut self, degrees: f32) -> Result<()> {
        let (dev, launch, size) = (&self.device, self.tiles(), self.size);
        let extent = Extent::plane(size.width as usize, size.height as usize);
        let mut surface = Surface::<UShort4>::zeros(dev, extent)?;
        let sampler = Sampler::new()
            .filter(texture::Filter::Linear)
            .address_mode(AddressMode::Mirror)
            .normalized_coordinates()
            .normalized_reads();
        let texture = surface.texture(sampler)?;
        let (sine, cosine) = degrees.to_radians().sin_cos();
        // SAFETY: the picture and the surface have `size`, and the launch is tiled.
        unsafe {
            rotate::premultiply(dev, launch, &mut surface, &self.pixels, size)?;
            rotate::turn(dev, launch, &mut self.pixels, &texture, size, sine, cosine)?;
        }
        Ok(())
    }

    /// A thread for each pixel, in square blocks.
    fn tiles(&self) -> Launch {
        let tiles = |pixels: i32| (pixels as u32).div_ceil(TILE);
        let grid = (tiles(self.size.width), tiles(self.size.height));
        Launch::new(grid, (TILE, TILE))
    }

    fn count(&self) -> u32 {
        self.pixels.len() as u32
    }
}

/// Weights that sum to 1, out to three standard deviations on each side.
fn gaussian(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell = (-radius..=radius).map(|offset| (-0.5 * (offset as f32 / sigma).powi(2)).exp());
    let sum: f32 = bell.clone().sum();
    bell.map(|weight| weight / sum).collect()
}
