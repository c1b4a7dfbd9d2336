//! A kernel with a variant for each height of its tiles.

#![no_std]

use gpu_kernel::{Tiles, define, kernel};

const HEIGHT: usize = define!(HEIGHT, 1);

/// Adds the tiles' height to each element.
#[kernel]
fn raise(mut matrix: Tiles<usize, HEIGHT>) {
    for row in 0..HEIGHT {
        if let Some(element) = matrix.get_mut(row, 0) {
            *element += HEIGHT;
        }
    }
}
