//! What each filter must do on every device.

use crate::reference;
use anyhow::Result;
use example_app::files::Photo;
use example_app::kernels::{self, LEVELS, TILE};
use example_app::{DEFAULT_FILTERS, Picture};
use gpu_runtime::{Device, Launch, UChar4};
use image::{Rgba, RgbaImage, imageops};
use std::sync::LazyLock;

/// How many of the 255 levels a channel may differ by, from the reference or between devices.
const TOLERANCE: u8 = 1;

/// One pixel, single lines, an exact tile, and sizes that end inside a tile.
const SIZES: [(u32, u32); 6] = [
    (1, 1),
    (1, 37),
    (37, 1),
    (TILE, TILE),
    (TILE + 1, TILE - 1),
    (3 * TILE + 5, 2 * TILE + 3),
];

static PHOTOGRAPH: LazyLock<RgbaImage> = LazyLock::new(|| Photo::sample().unwrap().pixels);

/// Dark noise, so that the histogram is uneven. A third of the pixels are invisible.
fn noise((width, height): (u32, u32)) -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(u64::from(width * 1000 + height));
    RgbaImage::from_fn(width, height, |_, _| {
        let ceiling = rng.u8(..);
        let [r, g, b] = [(); 3].map(|()| rng.u8(..=ceiling));
        Rgba([r, g, b, [0, rng.u8(..), 255][rng.usize(..3)]])
    })
}

fn pictures() -> impl Iterator<Item = RgbaImage> {
    let nose_cone = imageops::crop_imm(&*PHOTOGRAPH, 295, 120, 53, 41).to_image();
    SIZES.map(noise).into_iter().chain([nose_cone])
}

fn filtered(dev: &Device, image: &RgbaImage, filters: &str) -> Result<RgbaImage> {
    let mut picture = Picture::upload(dev, image)?;
    for filter in filters.split(',') {
        picture.apply(filter.parse()?)?;
    }
    picture.download()
}

#[track_caller]
fn assert_close(found: &RgbaImage, expected: &RgbaImage, filters: &str) {
    let (width, height) = expected.dimensions();
    assert_eq!(found.dimensions(), (width, height));
    if found.as_raw() == expected.as_raw() {
        return;
    }
    for ((x, y, found), expected) in found.enumerate_pixels().zip(expected.pixels()) {
        assert!(
            (0..4).all(|c| found[c].abs_diff(expected[c]) <= TOLERANCE),
            "{filters} at ({x}, {y}) of {width} x {height}: {found:?}, expected {expected:?}"
        );
    }
}

fn check(dev: &Device, filter: &str, expected: impl Fn(&RgbaImage) -> RgbaImage) -> Result<()> {
    for image in pictures() {
        assert_close(&filtered(dev, &image, filter)?, &expected(&image), filter);
    }
    Ok(())
}

pub fn blur(dev: &Device) -> Result<()> {
    check(dev, "blur=0.6", |image| reference::blur(image, 0.6))?;
    check(dev, "blur=2", |image| reference::blur(image, 2.0))
}

pub fn widest_blur(dev: &Device) -> Result<()> {
    let image = noise((TILE + 2, 3));
    let found = filtered(dev, &image, "blur=25")?;
    assert_close(&found, &reference::blur(&image, 25.0), "blur=25");
    Ok(())
}

/// The mask would magnify a rounding difference in the blur, so both sides use the device's.
pub fn sharpen(dev: &Device) -> Result<()> {
    for image in pictures() {
        let expected = reference::unsharp(&image, &filtered(dev, &image, "blur=1.5")?, 2.5);
        assert_close(&filtered(dev, &image, "sharpen=2.5")?, &expected, "sharpen");
    }
    Ok(())
}

pub fn edges(dev: &Device) -> Result<()> {
    check(dev, "edges=3", |image| {
        let white = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
        reference::edges(image, &white, 3.0)
    })?;
    check(dev, "ink=1.5", |image| reference::edges(image, image, 1.5))
}

/// A texture blends in steps of 1/256, which can move a channel by one more level. Where alpha is
/// small that moves the colour far, so colours are compared as they would show on black.
pub fn rotate(dev: &Device) -> Result<()> {
    let shown = |pixel: &Rgba<u8>| {
        let [r, g, b, alpha] = pixel.0.map(f64::from);
        [r, g, b, 255.0].map(|value| value * alpha / 255.0)
    };
    for (image, degrees) in pictures().zip([45.0, 90.0, -7.5, 180.0, 0.0, -130.0, 5.0]) {
        let found = filtered(dev, &image, &format!("rotate={degrees}"))?;
        let expected = reference::rotate(&image, degrees);
        for ((x, y, found), expected) in found.enumerate_pixels().zip(expected.pixels()) {
            let mut pairs = shown(found).into_iter().zip(shown(expected));
            assert!(
                pairs.all(|(a, b)| (a - b).abs() <= f64::from(TOLERANCE + 1)),
                "rotate={degrees} at ({x}, {y}): {found:?}, expected {expected:?}"
            );
        }
    }
    Ok(())
}

/// A lost count would hide within the tolerance of `equalize`.
pub fn histogram(dev: &Device) -> Result<()> {
    let flat = RgbaImage::from_pixel(211, 97, Rgba([9, 200, 30, 255]));
    for image in [noise((211, 97)), flat] {
        let pixels = dev.upload(&bytemuck::pod_collect_to_vec::<u8, UChar4>(&image))?;
        let mut counts = dev.zeros(LEVELS as usize)?;
        let (launch, count) = (Launch::new(7, LEVELS), pixels.len() as u32);
        // SAFETY: there are `count` pixels, and `LEVELS` counts and threads to a block.
        unsafe { kernels::equalize::histogram(dev, launch, &mut counts, &pixels, count)? };
        assert_eq!(counts.to_vec()?, reference::histogram(&image));
    }
    Ok(())
}

pub fn equalize(dev: &Device) -> Result<()> {
    check(dev, "equalize=2", |image| reference::equalize(image, 2.0))?;
    check(dev, "equalize=256", |image| {
        reference::equalize(image, 256.0)
    })?;
    check(dev, "equalize=0", RgbaImage::clone)?;

    let invisible = RgbaImage::from_pixel(5, 3, Rgba([10, 20, 30, 0]));
    assert_eq!(filtered(dev, &invisible, "equalize")?, invisible);
    Ok(())
}

/// The photograph, repeated to fill the frame of a 20-megapixel camera.
pub fn agrees_with_the_cpu_on_20_megapixels(dev: &Device) -> Result<()> {
    let (width, height) = (5472, 3660);
    let rows = PHOTOGRAPH.chunks(4 * PHOTOGRAPH.width() as usize).cycle();
    let mut bytes = Vec::new();
    for row in rows.take(height as usize) {
        bytes.extend_from_slice(&row.repeat(9)[..4 * width as usize]);
    }
    let image = RgbaImage::from_raw(width, height, bytes).unwrap();
    let cpu = Device::open("cpu")?;
    for filters in [DEFAULT_FILTERS, "blur=3,sharpen", "edges"] {
        let (found, expected) = (
            filtered(dev, &image, filters)?,
            filtered(&cpu, &image, filters)?,
        );
        assert_close(&found, &expected, filters);
        let verdict = if found.as_raw() == expected.as_raw() {
            "the same bytes"
        } else {
            "within the tolerance"
        };
        println!("{filters} on {} and the CPU: {verdict}", dev.name());
    }
    Ok(())
}
