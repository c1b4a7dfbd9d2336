//! The filters by their definitions, in `f64`, with no tiles and no separate passes.

use image::{Rgba, RgbaImage};

fn at(image: &RgbaImage, x: i64, y: i64) -> [f64; 4] {
    let x = x.clamp(0, i64::from(image.width()) - 1);
    let y = y.clamp(0, i64::from(image.height()) - 1);
    image[(x as u32, y as u32)].0.map(f64::from)
}

fn paint(like: &RgbaImage, pixel: impl Fn(i64, i64) -> [f64; 4]) -> RgbaImage {
    RgbaImage::from_fn(like.width(), like.height(), |x, y| {
        Rgba(pixel(x.into(), y.into()).map(|value| value.round() as u8))
    })
}

pub fn blur(image: &RgbaImage, sigma: f64) -> RgbaImage {
    let radius = (3.0 * sigma).ceil() as i64;
    paint(image, |x, y| {
        let (mut colour, mut cover, mut total) = ([0.0; 3], 0.0, 0.0);
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let weight = (-((dx * dx + dy * dy) as f64) / (2.0 * sigma * sigma)).exp();
                let [r, g, b, alpha] = at(image, x + dx, y + dy);
                let share = weight * alpha;
                colour[0] += share * r;
                colour[1] += share * g;
                colour[2] += share * b;
                cover += share;
                total += weight;
            }
        }
        let [r, g, b] = colour.map(|sum| if cover > 0.0 { sum / cover } else { 0.0 });
        [r, g, b, cover / total]
    })
}

pub fn unsharp(image: &RgbaImage, blurred: &RgbaImage, amount: f64) -> RgbaImage {
    paint(image, |x, y| {
        let (pixel, soft) = (at(image, x, y), at(blurred, x, y));
        let [r, g, b] = [0, 1, 2].map(|c| (1.0 + amount) * pixel[c] - amount * soft[c]);
        [r, g, b, pixel[3]]
    })
}

/// Darkens `paper` where `image` has edges.
pub fn edges(image: &RgbaImage, paper: &RgbaImage, strength: f64) -> RgbaImage {
    let luma = |x, y| {
        let [r, g, b, _] = at(image, x, y);
        (0.299 * r + 0.587 * g + 0.114 * b) / 255.0
    };
    paint(image, |x, y| {
        let (mut across, mut down) = (0.0, 0.0);
        for (offset, weight) in [(-1, 0.25), (0, 0.5), (1, 0.25)] {
            across += weight * (luma(x + 1, y + offset) - luma(x - 1, y + offset));
            down += weight * (luma(x + offset, y + 1) - luma(x + offset, y - 1));
        }
        let light = 1.0 - strength * f64::hypot(across, down);
        let [r, g, b, _] = at(paper, x, y).map(|value| value * light);
        [r, g, b, at(image, x, y)[3]]
    })
}

pub fn rotate(image: &RgbaImage, degrees: f64) -> RgbaImage {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let (width, height) = (i64::from(image.width()), i64::from(image.height()));
    let mirrored = |index: i64, size: i64| {
        let index = index.rem_euclid(2 * size);
        index.min(2 * size - 1 - index)
    };
    let centre = [width, height].map(|side| (side - 1) as f64 / 2.0);
    paint(image, |x, y| {
        let (x, y) = (x as f64 - centre[0], y as f64 - centre[1]);
        let u = centre[0] + x * cosine + y * sine;
        let v = centre[1] + y * cosine - x * sine;
        let (mut colour, mut cover) = ([0.0; 3], 0.0);
        for row in [v.floor(), v.floor() + 1.0] {
            for column in [u.floor(), u.floor() + 1.0] {
                let pixel = at(
                    image,
                    mirrored(column as i64, width),
                    mirrored(row as i64, height),
                );
                let share = (1.0 - (u - column).abs()) * (1.0 - (v - row).abs()) * pixel[3];
                colour = [0, 1, 2].map(|c| colour[c] + share * pixel[c]);
                cover += share;
            }
        }
        let [r, g, b] = colour.map(|sum| if cover > 0.0 { sum / cover } else { 0.0 });
        [r, g, b, cover]
    })
}

pub fn histogram(image: &RgbaImage) -> Vec<u32> {
    let mut counts = vec![0; 256];
    for &Rgba([r, g, b, alpha]) in image.pixels() {
        counts[usize::from(r.max(g).max(b))] += u32::from(alpha > 0);
    }
    counts
}

pub fn equalize(image: &RgbaImage, limit: f64) -> RgbaImage {
    let counts = histogram(image);
    let total = f64::from(counts.iter().sum::<u32>());
    let ceiling = (limit * total / 256.0).floor();
    let kept = counts.iter().map(|&count| ceiling.min(count.into()));
    let share = (total - kept.clone().sum::<f64>()) / 256.0;
    let masses: Vec<f64> = kept.map(|count| count + share).collect();
    let target = |level: usize| {
        let rank = masses[..level].iter().sum::<f64>() + masses[level] / 2.0;
        (256.0 * rank / total).floor().min(255.0)
    };
    let targets: Vec<f64> = (0..256).map(target).collect();
    paint(image, |x, y| {
        let [r, g, b, alpha] = at(image, x, y);
        let level = r.max(g).max(b);
        if level == 0.0 || total == 0.0 {
            return [r, g, b, alpha];
        }
        let [r, g, b] = [r, g, b].map(|value| value * targets[level as usize] / level);
        [r, g, b, alpha]
    })
}
