//! NVIDIA's layouts of fragments, as `layouts.txt` has them.

use super::element::Matrix;

/// The words that a lane shows of a fragment: its `num_elements`, its size, and then its `x`.
pub const LANE_WORDS: usize = 10;

/// Checks what a warp shows of the fragment that it loaded from `memory`. `name` starts its line.
pub fn check(name: &str, shown: &[u32], matrix: &Matrix, memory: &[u32]) {
    let mut lines = include_str!("layouts.txt").lines();
    let line = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    let numbers = line.unwrap().split([' ', ',']).flat_map(str::parse);
    let numbers: Vec<usize> = numbers.collect();
    let (size, (pairs, _)) = (numbers[0], numbers[1..].as_chunks::<2>());
    let (steps, places) = pairs.split_at(2);
    for (lane, own) in shown.chunks(LANE_WORDS).take(32).enumerate() {
        assert_eq!(own[..2], [places.len() as u32, size as u32], "{name}");
        for (index, place) in places.iter().enumerate() {
            let [row, column] = [0, 1]
                .map(|axis| place[axis] + lane % 4 * steps[0][axis] + lane / 4 * steps[1][axis]);
            assert_eq!(
                matrix.element.read(&own[2..], index),
                matrix.bits(memory, row, column),
                "{name}: element {index} of lane {lane}"
            );
        }
    }
}
