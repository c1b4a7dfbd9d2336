//! Functions of a seed, each of which uses some of the language. The host runs them too.

use core::cmp::Ordering;
use core::fmt::Write;

pub const COUNT: usize = 10;

pub fn all(seed: u64) -> [u128; COUNT] {
    [
        wide_numbers(seed),
        casts(seed),
        iterators(seed).into(),
        trait_objects(seed).into(),
        enums(seed).into(),
        wide_pairs(seed),
        text(seed).into(),
        host_instructions(seed),
        c_convention(seed).into(),
        NAMES[seed as usize % NAMES.len()].len() as u128 + fibonacci(seed % 12),
    ]
}

static NAMES: [&str; 3] = ["one", "three", "eleven"];

fn fibonacci(n: u64) -> u128 {
    if n < 2 {
        n.into()
    } else {
        fibonacci(n - 1) + fibonacci(n - 2)
    }
}

fn wide_numbers(seed: u64) -> u128 {
    let x = u128::from(seed).wrapping_pow(3).rotate_left(seed as u32);
    let signed = (x as i128).checked_mul(seed as i8 as i128).unwrap_or(-1) / 1_000_003;
    (x % (u128::from(seed) + 1)) ^ signed as u128 ^ u128::from(x.leading_zeros())
}

fn casts(seed: u64) -> u128 {
    let (single, wide) = (f32::from_bits(seed as u32), u128::from(seed) << (seed % 64));
    let saturated = [
        single as u8 as u128,
        single as i32 as u128,
        single as i128 as u128,
        single as u128,
    ];
    let floats =
        u128::from((wide as f32).to_bits()) << 64 | u128::from((wide as i128 as f64).to_bits());
    saturated
        .iter()
        .fold(floats, |all, it| all.rotate_left(7) ^ it)
}

fn iterators(seed: u64) -> u64 {
    let mut bytes = seed.to_le_bytes();
    let is_palindrome = bytes.iter().eq(bytes.iter().rev());
    bytes.rotate_left(3);
    let rising = bytes.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let pairs = bytes
        .chunks_exact(2)
        .map(|it| u16::from_be_bytes(it.try_into().unwrap()));
    let best = pairs
        .enumerate()
        .max_by_key(|(_, it)| it.reverse_bits())
        .map_or(0, |it| it.0);
    let digits = bytes
        .iter()
        .flat_map(|it| [it >> 4, it & 15])
        .skip_while(|it| *it > 9)
        .step_by(3);
    let start = (rising * 8 + best * 2 + usize::from(is_palindrome)) as u64;
    digits
        .chain(1..4)
        .fold(start, |all, digit| all * 16 + u64::from(digit))
}

trait Shape {
    fn area(&self) -> u64;
}

struct Square(u16);
struct Strip<const N: u64>(u16);

impl Shape for Square {
    fn area(&self) -> u64 {
        u64::from(self.0).pow(2)
    }
}

impl<const N: u64> Shape for Strip<N> {
    fn area(&self) -> u64 {
        u64::from(self.0) * N
    }
}

fn trait_objects(seed: u64) -> u64 {
    let side = seed as u16;
    let shapes: [&dyn Shape; 3] = [&Square(side), &Strip::<3>(side), &Strip::<7>(side)];
    let finishes: [fn(u64) -> u64; 2] = [|x| x + 1, u64::swap_bytes];
    let mut total = 0;
    let add: &mut dyn FnMut(u64) = &mut |x| total ^= x;
    add(finishes[(seed >> 20) as usize % 2](
        shapes[(seed >> 16) as usize % 3].area(),
    ));
    add(seed);
    total
}

enum Token {
    Number(u32),
    Pair { left: u8, right: Option<char> },
    End,
}

fn token(bits: u64) -> Result<Token, Ordering> {
    Ok(match bits % 4 {
        0 => Token::Number(u32::try_from(bits >> 31).map_err(|_| Ordering::Greater)?),
        1 => Token::Pair {
            left: (bits >> 8) as u8,
            right: char::from_u32(bits as u32 >> 11),
        },
        2 => Token::End,
        _ => return Err((bits >> 2 & 3).cmp(&1)),
    })
}

fn enums(seed: u64) -> u64 {
    match token(seed) {
        Ok(Token::Number(n)) => n.into(),
        Ok(Token::Pair {
            left,
            right: Some(c),
        }) => u64::from(left) * c.len_utf8() as u64,
        Ok(Token::Pair { left, .. }) => 1000 + u64::from(left),
        Ok(Token::End) => 5,
        Err(order) => (order as i64 + 7) as u64,
    }
}

/// AMD would lay these out differently, if it were asked.
fn wide_pairs(seed: u64) -> u128 {
    let pairs: [(u128, u8); 5] = core::array::from_fn(|i| (u128::from(seed) << i, i as u8));
    let (wide, small) = pairs[seed as usize % 5];
    wide + u128::from(small)
        + pairs
            .iter()
            .skip(seed as usize % 3)
            .map(|it| u128::from(it.1))
            .sum::<u128>()
}

/// The callee changes only its own copy.
fn c_convention(seed: u64) -> u64 {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Large([u64; 5]);
    extern "C" fn spoil(mut large: Large, index: usize) -> u64 {
        large.0[index % 5] = 1;
        large.0[2]
    }
    let large = Large([seed; 5]);
    spoil(large, seed as usize).rotate_left(1) ^ large.0[seed as usize % 5]
}

/// Each instruction for which the build has a stand-in, against the processor's own.
#[cfg(target_arch = "x86_64")]
fn host_instructions(mut seed: u64) -> u128 {
    use core::arch::{asm, x86_64::*};
    use core::mem::transmute;
    // SAFETY: every x86-64 has SSE2, the statement is a comment, and any bits are a vector.
    unsafe {
        asm!("/* {} */", inout(reg) seed, options(nomem, nostack));
        let a = _mm_set_epi64x(seed as i64, (seed >> 9 & 0x007f_00ff_007f_00ff) as i64);
        let (b, by) = (
            _mm_shuffle_epi32::<27>(a),
            _mm_set_epi64x(-1, (seed % 70) as i64),
        );
        let (mut sum, mut difference) = (0, 0);
        let carry = _addcarry_u64(seed as u8 & 2, seed, !seed, &mut sum);
        let borrow = _subborrow_u32(carry, seed as u32, 1 << 31, &mut difference);
        let results = [
            _mm_sll_epi16(a, by),
            _mm_sll_epi32(a, by),
            _mm_sll_epi64(a, by),
            _mm_srl_epi16(a, by),
            _mm_srl_epi32(a, by),
            _mm_srl_epi64(a, by),
            _mm_sra_epi16(a, by),
            _mm_sra_epi32(a, by),
            _mm_madd_epi16(a, b),
            _mm_packs_epi16(a, b),
            _mm_packus_epi16(a, b),
            _mm_packs_epi32(a, b),
            _mm_cvtps_epi32(_mm_castsi128_ps(a)),
            _mm_set_epi32(carry.into(), borrow.into(), sum as i32, difference as i32),
        ];
        let bits = results.map(|it| transmute::<__m128i, u128>(it));
        bits.iter().fold(0, |all, it| all.rotate_left(7) ^ it)
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn host_instructions(seed: u64) -> u128 {
    seed.into()
}

struct Checksum(u64);

impl Write for Checksum {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.0 = text
            .bytes()
            .fold(self.0, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte));
        Ok(())
    }
}

fn text(seed: u64) -> u64 {
    let mut sum = Checksum(0);
    let parsed = ["17", "-4", "300"][seed as usize % 3].parse::<u8>();
    let _ = write!(sum, "{:5x} {}", seed as u16, parsed.unwrap_or(9));
    sum.0
}
