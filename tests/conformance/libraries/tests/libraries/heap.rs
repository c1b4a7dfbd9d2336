//! `malloc` and `new` in kernels. `tests/heap_size.rs` has the cases that need the whole heap.

use crate::harness::random;
use crate::twin::File;
use conformance_libraries::kernels::{allocating, freeing};
use gpu_runtime::{Device, Launch, Result};

cases![
    blocks_do_not_overlap,
    objects_are_constructed_and_destroyed,
    recursion_allocates,
    a_block_shares_an_allocation,
    too_much_gives_null,
    another_module_frees_in_a_later_launch
];

static FILE: File = File::new(
    &allocating::MODULE,
    include_str!("../../kernels/heap/allocating.cu"),
);

fn words(len: usize) -> Vec<u64> {
    random(len, |rng| rng.u64(..))
}

fn blocks_do_not_overlap(device: &Device) -> Result<()> {
    let input = words(16 * 128);
    let total = |(rank, choice): (u64, &u64)| {
        let length = |round| match choice >> (6 * round) & 63 {
            0 => 700,
            length => length,
        };
        (0..6).map(|round| length(round) * (8 * rank + round)).sum()
    };
    let expected = Vec::from_iter((0..).zip(&input).map(total));
    FILE.expect(device, "churn", (16, 128), &input, &expected)
}

fn objects_are_constructed_and_destroyed(device: &Device) -> Result<()> {
    let input = words(3 * 70);
    let results = |side: u64| [[1, side * side][side as usize % 2], 1 + side % 5];
    let expected = Vec::from_iter(input.iter().flat_map(|it| results(it % 100)));
    FILE.expect(device, "objects", (3, 70), &input, &expected)
}

fn recursion_allocates(device: &Device) -> Result<()> {
    let input = words(2 * 50);
    // A tree of depth `d` holds the numbers below `2^d`.
    let expected = Vec::from_iter(input.iter().map(|it| (0..1 << (it % 5)).sum()));
    FILE.expect(device, "trees", (2, 50), &input, &expected)
}

fn a_block_shares_an_allocation(device: &Device) -> Result<()> {
    let input = words(4 * 96);
    let expected = Vec::from_iter(input.chunks(96).flat_map(|it| it.iter().rev().copied()));
    FILE.expect(device, "scratch_for_a_block", (4, 96), &input, &expected)
}

fn too_much_gives_null(device: &Device) -> Result<()> {
    FILE.expect(device, "too_much", (1, 1), &[1 << 30], &[1; 4])
}

fn another_module_frees_in_a_later_launch(device: &Device) -> Result<()> {
    let input = random(8 * 64, |rng| rng.u64(..1 << 40));
    let (mut lists, mut sums) = (device.zeros(input.len())?, device.zeros(input.len())?);
    let launch = Launch::new(8, 64);
    // SAFETY: each buffer has an element for each thread, and each list is taken apart once.
    unsafe {
        allocating::build_lists(device, launch, &mut lists, &device.upload(&input)?)?;
        freeing::sum_lists(device, launch, &mut sums, &lists)?;
    }
    let expected = input
        .iter()
        .map(|it| (0..it % 4).map(|i| it + i).sum::<u64>());
    assert_eq!(sums.to_vec()?, Vec::from_iter(expected));
    Ok(())
}
