//! The types of a matrix's elements, and matrices of them in memory.

use fastrand::Rng;
use half::{bf16, f16};

#[derive(Clone, Copy)]
pub struct Element {
    /// As in PTX.
    pub name: &'static str,
    bits: usize,
}

impl Element {
    pub fn named(name: &'static str) -> Self {
        let digits = name.trim_start_matches(char::is_alphabetic);
        let bits = digits.parse().unwrap();
        Self { name, bits }
    }

    pub fn is_integer(self) -> bool {
        !self.name.contains('f')
    }

    /// Rounds a float to the nearest, and keeps the low bits of an integer.
    pub fn encode(self, x: f64) -> u64 {
        match self.name {
            "f16" => f16::from_f64(x).to_bits().into(),
            "bf16" => bf16::from_f64(x).to_bits().into(),
            "f32" | "tf32" => (x as f32).to_bits().into(),
            "f64" => x.to_bits(),
            _ => x as i64 as u64 & self.mask(),
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        let unused = 64 - self.bits;
        match self.name {
            "f16" => f16::from_bits(bits as u16).into(),
            "bf16" => bf16::from_bits(bits as u16).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            "tf32" => f32::from_bits(bits as u32 & !0x1fff).into(),
            "f64" => f64::from_bits(bits),
            "s4" | "s8" | "s32" => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }

    /// The bits of a factor. Floats are small integers, so that no order of summing rounds.
    pub fn factor(self, rng: &mut Rng) -> u64 {
        let small = self.encode(rng.i32(-7..=7).into());
        match self.name {
            "tf32" if small != 0 => small | rng.u64(..0x2000),
            _ if self.is_integer() => rng.u64(..1 << self.bits),
            _ => small,
        }
    }

    /// The bits of an addend. Integers are near their limits, and floats need rounding as halves.
    pub fn addend(self, rng: &mut Rng) -> u64 {
        self.encode(match self.name {
            "s32" if rng.bool() => (i32::MAX - rng.i32(0..400)).into(),
            "s32" => (i32::MIN + rng.i32(0..400)).into(),
            "f16" | "bf16" => rng.i32(-999..999).into(),
            _ => f64::from(rng.i32(-99_999..99_999)) / 64.0,
        })
    }

    /// Element `index` of those that are packed into the words, lowest bits first.
    pub fn read(self, words: &[u32], index: usize) -> u64 {
        let (pair, shift) = self.locate(words, index);
        pair >> shift & self.mask()
    }

    fn write(self, words: &mut [u32], index: usize, bits: u64) {
        let (pair, shift) = self.locate(words, index);
        let (pair, at) = (
            pair & !(self.mask() << shift) | bits << shift,
            index * self.bits / 64 * 2,
        );
        (words[at], words[at + 1]) = (pair as u32, (pair >> 32) as u32);
    }

    /// The two words that hold an element, and its place in them.
    fn locate(self, words: &[u32], index: usize) -> (u64, usize) {
        let at = index * self.bits / 64 * 2;
        let pair = u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        (pair, index * self.bits % 64)
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }
}

#[derive(Clone, Copy)]
pub struct Matrix {
    pub element: Element,
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
    pub is_by_columns: bool,
}

impl Matrix {
    fn index(&self, row: usize, column: usize) -> usize {
        match self.is_by_columns {
            true => column * self.stride + row,
            false => row * self.stride + column,
        }
    }

    pub fn bits(&self, words: &[u32], row: usize, column: usize) -> u64 {
        self.element.read(words, self.index(row, column))
    }

    /// By rows.
    pub fn values(&self, words: &[u32]) -> Vec<Vec<f64>> {
        let value = |row, column| self.element.decode(self.bits(words, row, column));
        let row = |row| (0..self.columns).map(|column| value(row, column)).collect();
        (0..self.rows).map(row).collect()
    }

    /// Leaves the gaps between rows or columns as they are.
    pub fn fill(&self, words: &mut [u32], mut bits: impl FnMut(usize, usize) -> u64) {
        for row in 0..self.rows {
            for column in 0..self.columns {
                (self.element).write(words, self.index(row, column), bits(row, column));
            }
        }
    }
}
