//! Eight kernels of the suite, written again in safe Rust.

#![no_std]

use core::sync::atomic::Ordering::Relaxed;
use gpu_kernel::atomic::AtomicF32;
use gpu_kernel::{Element, Float, Output, Rows, Shared, Tiles};
use gpu_kernel::{block, block_id, block_size, global_id, global_idx, thread_id, thread_idx};
use gpu_kernel::{dynamic_shared, kernel, shared};

/// Four values that move in one access.
#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
pub struct Quad<T>([T; 4]);

#[kernel]
fn saxpy(y: Output<f32>, x: &[f32], a: f32) {
    if let Some(y) = y.own() {
        *y = a.mul_add(x[global_id()], *y);
    }
}

#[kernel]
fn reduce(total: &[AtomicF32], x: &[f32]) {
    let own: f32 = gpu_kernel::strided(x.len()).map(|i| x[i]).sum();
    let sum = block::reduce(own, |a, b| a + b);
    if thread_id() == 0 {
        total[0].fetch_add(sum, Relaxed);
    }
}

/// Each block scans one row, whose length is a multiple of its size.
#[kernel]
fn scan(out: Rows<Quad<i32>>, input: &[Quad<i32>]) {
    let row = &input[block_id() * out.width()..][..out.width()];
    let carry: &Shared<i32> = shared();
    let mut before = 0;
    for (column, out) in out.own() {
        let Quad([a, b, c, d]) = row[column];
        let sums = [a, a + b, a + b + c, a + b + c + d];
        let base = block::exclusive_scan(sums[3], before, |a, b| a + b);
        *out = Quad(sums.map(|sum| base + sum));
        if thread_id() == block_size() - 1 {
            carry.set(base + sums[3]);
        }
        block::sync();
        before = carry.get();
    }
}

const DEPTH: usize = 32;

/// A row of `out` is a plane of the cube, so each thread goes down through the planes. It keeps
/// the cells of its own column, and reads them two steps before it needs them.
#[kernel]
fn stencil(mut out: Tiles<f32, DEPTH>, cube: &[f32], n: u32, rate: f32) {
    let (first, place) = out.origin();
    let (x, y) = (place as u32 % n, place as u32 / n);
    if ![x, y].iter().all(|at| (1..n - 1).contains(at)) {
        return;
    }
    let (n, area) = (n as usize, out.width());
    let cell = |z: usize| cube.get(z * area + place).copied().unwrap_or_default();
    let start = first.max(1);
    let mut column = [start - 1, start, start + 1, start + 2].map(cell);
    for z in start..(first + DEPTH).min(n - 1) {
        let [below, centre, above, next] = column;
        column = [centre, above, next, cell(z + 3)];
        let i = z * area + place;
        let around = [i - 1, i + 1, i - n, i + n].map(|at| cube[at]);
        let change = around.iter().sum::<f32>() + below + above - 6.0 * centre;
        if let Some(out) = out.get_mut(z - first, 0) {
            *out = rate.mul_add(change, centre);
        }
    }
}

#[kernel]
fn softmax(out: Rows<f32>, input: &[f32]) {
    let row = &input[block_id() * out.width()..][..out.width()];
    let own = || block::strided(row.len()).map(|i| row[i]);
    let peak = block::reduce(own().fold(f32::NEG_INFINITY, f32::max), f32::max);
    let sum = block::reduce(own().map(|x| (x - peak).exp()).sum::<f32>(), |a, b| a + b);
    for (column, out) in out.own() {
        *out = (row[column] - peak).exp() / sum;
    }
}

const TILE: usize = 32;

#[kernel]
fn sgemm_shared(c: Tiles<f32>, a: &[f32], b: &[f32]) {
    let a_tile: &[[Shared<f32>; TILE]; TILE] = shared();
    let b_tile: &[[Shared<f32>; TILE]; TILE] = shared();
    let (n, thread, at) = (c.width(), thread_idx(), global_idx());
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        a_tile[thread.y][thread.x].set(a[at.y * n + start + thread.x]);
        b_tile[thread.y][thread.x].set(b[(start + thread.y) * n + at.x]);
        block::sync();
        for k in 0..TILE {
            sum = a_tile[thread.y][k]
                .get()
                .mul_add(b_tile[k][thread.x].get(), sum);
        }
        block::sync();
    }
    if let Some(c) = c.own() {
        *c = sum;
    }
}

/// A body is its position and then its mass. The block has one body of shared memory for each thread.
#[kernel]
fn nbody(pulls: Output<Quad<f32>>, bodies: &[Quad<f32>], softening: f32) {
    let tile = dynamic_shared::<Quad<f32>>();
    let Quad(own) = bodies[global_id()];
    let mut pull = [0.0; 4];
    for batch in bodies.chunks(tile.len()) {
        tile[thread_id()].set(batch[thread_id()]);
        block::sync();
        for Quad(other) in tile.iter().map(Shared::get) {
            let apart = [0, 1, 2].map(|axis| other[axis] - own[axis]);
            let inverse = apart
                .iter()
                .fold(softening, |sum, d| d.mul_add(*d, sum))
                .rsqrt();
            let weight = other[3] * inverse * inverse * inverse;
            for (pull, d) in pull.iter_mut().zip(apart) {
                *pull = d.mul_add(weight, *pull);
            }
        }
        block::sync();
    }
    if let Some(out) = pulls.own() {
        *out = Quad(pull);
    }
}

/// MurmurHash3's 32-bit function.
fn murmur(words: &[u32], seed: u32) -> u32 {
    let mix = |hash: u32, word: &u32| {
        let word = word
            .wrapping_mul(0xcc9e_2d51)
            .rotate_left(15)
            .wrapping_mul(0x1b87_3593);
        (hash ^ word)
            .rotate_left(13)
            .wrapping_mul(5)
            .wrapping_add(0xe654_6b64)
    };
    let hash = words.iter().fold(seed, mix) ^ size_of_val(words) as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

#[kernel]
fn min_hash(out: Output<u32>, keys: &[Quad<u32>], seeds: u32) {
    if let Some(out) = out.own() {
        let Quad(key) = keys[global_id()];
        *out = (0..seeds)
            .map(|seed| murmur(&key, seed))
            .fold(u32::MAX, u32::min);
    }
}
