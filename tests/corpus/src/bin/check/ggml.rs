//! GGML's blocks of quantised weights.

use half::f16;

use crate::bench::Bench;

#[derive(Clone, Copy)]
pub enum Format {
    Q4_0,
    Q5_1,
    Q8_0,
    Q4K,
    Q6K,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["q4_0", "q5_1", "q8_0", "q4_k", "q6_k"][self as usize]
    }

    pub fn block_length(self) -> usize {
        match self {
            Self::Q4K | Self::Q6K => 256,
            _ => 32,
        }
    }

    /// Random blocks, and the `count` numbers that they stand for.
    pub fn random(self, b: &Bench, count: usize) -> (Vec<u8>, Vec<f64>) {
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for number in 0..count / self.block_length() {
            // Kernels multiply these by small integers as halves, which is then exact.
            let [scale, offset] = [7, 5].map(|period| (1 + number % period) as f64 / 128.0);
            let [d, m] = [scale, offset].map(|it| f16::from_f64(it).to_le_bytes());
            let q = b.random_bytes([16, 20, 32, 140, 208][self as usize]);
            bytes.extend(match self {
                Self::Q4_0 | Self::Q8_0 => [&d[..], &q].concat(),
                Self::Q5_1 | Self::Q4K => [&d[..], &m, &q].concat(),
                Self::Q6K => [&q[..], &d].concat(),
            });
            let parts = (0..self.block_length()).map(|index| self.decode(&q, index));
            values.extend(parts.map(|(x, y)| scale * f64::from(x) + offset * f64::from(y)));
        }
        (bytes, values)
    }

    /// The multiples of the block's scale and of its offset that make up one number.
    fn decode(self, q: &[u8], i: usize) -> (i32, i32) {
        let bits =
            |at: usize, shift: usize, count: u32| i32::from(q[at] >> shift) & ((1 << count) - 1);
        match self {
            Self::Q4_0 => (bits(i % 16, i / 16 * 4, 4) - 8, 0),
            Self::Q5_1 => (
                bits(4 + i % 16, i / 16 * 4, 4) + 16 * bits(i / 8, i % 8, 1),
                1,
            ),
            Self::Q8_0 => ((q[i] as i8).into(), 0),
            Self::Q4K => {
                // Each 32 numbers have a scale and a minimum of 6 bits.
                let [scale, minimum] = [0, 4].map(|side| match i / 32 {
                    part @ 0..4 => bits(part + side, 0, 6),
                    part => bits(part + 4, side, 4) + 16 * bits(part - 4 + side, 6, 2),
                });
                (
                    scale * bits(12 + i / 64 * 32 + i % 32, i / 32 % 2 * 4, 4),
                    -minimum,
                )
            }
            Self::Q6K => {
                let low = bits(i / 128 * 64 + i % 64, i / 64 % 2 * 4, 4);
                let high = bits(128 + i / 128 * 32 + i % 32, i / 32 % 4 * 2, 2);
                (i32::from(q[192 + i / 16] as i8) * (low + 16 * high - 32), 0)
            }
        }
    }
}
