//! Each planted bug is found at its lines, in the same words every time, and its twin passes.

use crate::{assert_says, both_widths, finding, run};
use simulator_tests::kernels::{mended, planted};
use std::collections::BTreeSet;

macro_rules! planted {
    ($($file:ident { $($kernel:ident: $($phrase:literal),+;)* })*) => {
        $(mod $file {
            const PATH: &str = concat!("kernels/planted/", stringify!($file), ".cuh");
            const SOURCE: &str =
                include_str!(concat!("../../kernels/planted/", stringify!($file), ".cuh"));
            $(#[test]
            fn $kernel() {
                super::check(PATH, SOURCE, stringify!($kernel), &[$($phrase),+]);
            })*
        })*

        #[test]
        fn every_planted_bug_has_a_test() {
            let tested = BTreeSet::from([$($(stringify!($kernel)),*),*]);
            let all: BTreeSet<_> = planted::MODULE.kernels().map(|kernel| kernel.name()).collect();
            assert_eq!(tested, all);
        }
    };
}

fn check(path: &str, source: &str, kernel: &str, phrases: &[&str]) {
    for device in both_widths() {
        let report = finding(run(&device, &planted::MODULE, kernel));
        assert_says(
            &report,
            &[&format!("`{kernel}`"), " by block (", "), thread ("],
        );
        assert_says(&report, phrases);
        assert_eq!(
            named_lines(&report, path),
            marked_lines(source, kernel),
            "{report}"
        );
        run(&device, &mended::MODULE, kernel).unwrap();
        assert_eq!(finding(run(&device, &planted::MODULE, kernel)), report);
    }
}

fn named_lines(report: &str, path: &str) -> BTreeSet<usize> {
    let words = report.split_whitespace();
    let places = words.filter_map(|word| word.strip_prefix(path)?.strip_prefix(':'));
    places.map(|line| line.parse().unwrap()).collect()
}

/// The marked lines of the paragraph that defines the kernel.
fn marked_lines(source: &str, kernel: &str) -> BTreeSet<usize> {
    let lines: Vec<(&str, usize)> = source.lines().zip(1..).collect();
    let start = format!("KERNEL({kernel})");
    let paragraph = (lines.split(|(line, _)| line.is_empty()))
        .find(|lines| lines.iter().any(|(line, _)| line.starts_with(&start)));
    let marked = paragraph
        .unwrap()
        .iter()
        .filter(|it| it.0.ends_with("// !"));
    marked.map(|(_, number)| *number).collect()
}

planted! {
    bounds {
        write_past_end: "out-of-bounds write", "index 200 of `out`, whose length is 200",
            "block (3, 0, 0), thread (8, 0, 0)";
        read_past_end: "out-of-bounds read", "index 200 of `in`, whose length is 200",
            "block (3, 0, 0), thread (7, 0, 0)";
        read_before_start: "out-of-bounds read", "index -1 of `in`";
        write_far_past_end: "out-of-bounds write", "index 40000 of `out`";
        atomic_past_end: "out-of-bounds", "index 200 of `out`", "accessed atomically";
        copy_over_the_end: "out-of-bounds read", "16 bytes at index 198 of `in`";
        pointer_walks_off: "out-of-bounds read", "index 200 of `in`";
        read_in_a_helper: "out-of-bounds read", "index 200 of `in`", "thread (9, 0, 0)",
            "called from";
        pointer_from_memory: "out-of-bounds read", "index 200 of `in`", "thread (50, 0, 0)";
        view_write_past_end: "out-of-bounds write", "index 200 of `out`, whose length is 200";
        view_read_before_start: "out-of-bounds read", "index -1 of `in`, whose length is 200";
        shared_write_past_end: "out-of-bounds write",
            "index 63 of shared `tile`, whose length is 63";
        shared_read_into_neighbour: "out-of-bounds read", "index 64 of shared `low`";
        dynamic_shared_past_end: "out-of-bounds write",
            "index 64 of dynamic shared `room`, whose length is 64", "thread (32, 0, 0)";
        local_write_past_end: "out-of-bounds write", "index 8 of local `counts`, whose length is 8",
            "thread (7, 0, 0)";
        local_read_past_end: "out-of-bounds read", "index 4 of local `window`";
        constant_past_end: "out-of-bounds read", "index 3 of `weights`, whose length is 3";
        misaligned_vector_read: "misaligned read", "index 1 of `in`", "multiple of 16";
        misaligned_shared_write: "misaligned write", "4 bytes at index 2 of shared `bytes`";
        misaligned_shared_vector: "misaligned read", "index 2 of shared `tile`", "multiple of 16";
        null_read: "null pointer read";
        write_through_const: "passed as `&`", "index 7 of `in`, whose length is 200";
    }
    unwritten {
        unwritten_device_to_output: "uninitialised device memory", "index 70 of `fresh`",
            "block (1, 0, 0), thread (6, 0, 0)";
        unwritten_device_counter: "uninitialised device memory", "index 0 of `fresh`";
        unwritten_shared_in_a_sum: "uninitialised shared memory", "of shared `partial`",
            "block (3, 0, 0), thread (0, 0, 0)";
        unwritten_shared_in_a_branch: "uninitialised shared memory", "shared `found`";
        unwritten_shared_as_an_index: "uninitialised shared memory", "index 63 of shared `order`";
        unwritten_shared_through_a_shuffle: "uninitialised shared memory", "of shared `totals`";
        unwritten_shared_of_an_earlier_block: "uninitialised shared memory",
            "block (1, 0, 0), thread (5, 0, 0)";
        unwritten_local_accumulator: "uninitialised local memory", "local `sums`";
    }
    parts {
        bit_field_in_a_branch: "uninitialised shared memory", "index 0 of shared `flags`";
        bit_field_to_output: "uninitialised local memory", "local `flags`";
        bit_fields_of_two_threads: "data race in shared memory", "thread (40, 0, 0)";
        bit_field_with_two_values: "data race in shared memory", "thread (32, 0, 0)";
        byte_of_a_word: "uninitialised local memory", "local `bytes`";
        carry_from_an_unwritten_byte: "uninitialised shared memory", "index 0 of shared `bytes`";
        comparison_that_an_unwritten_byte_decides: "uninitialised shared memory";
        byte_widened_on_the_way: "uninitialised shared memory", "index 63 of shared `bytes`";
        bytes_packed_into_a_word: "uninitialised shared memory", "index 1 of shared `bytes`";
        byte_picked_by_a_permutation: "uninitialised shared memory";
        byte_given_to_a_function: "uninitialised shared memory", "index 1 of shared `bytes`";
        byte_from_another_lane: "uninitialised shared memory", "index 5 of shared `bytes`";
        bit_set_in_an_unwritten_word: "uninitialised device memory", "index 0 of `fresh`";
        member_computed_and_copied: "uninitialised shared memory",
            "byte 4 of index 0 of shared `samples`";
        member_used_after_a_copy: "uninitialised shared memory",
            "byte 8 of index 0 of shared `samples`";
        member_copied_word_by_word: "uninitialised shared memory",
            "byte 8 of index 0 of shared `item`";
        vector_that_nothing_wrote: "uninitialised shared memory", "index 1 of shared `tile`";
        lane_of_a_vector: "uninitialised shared memory", "byte 8 of index 0 of shared `tile`";
        gap_that_a_move_brought_along: "uninitialised shared memory", "index 1 of shared `queue`";
        byte_past_a_fill: "uninitialised local memory", "local `text`";
        cast_where_a_copy_was_needed: "misaligned read", "multiple of 4";
        struct_that_is_not_packed: "misaligned write", "multiple of 4";
        wide_writes_that_differ_at_the_top: "data race in global memory", "thread (1, 0, 0)";
    }
    matrices {
        fragment_at_a_misaligned_address: "misaligned read", "index 2 of `in`", "multiple of 16";
        fragment_with_a_misaligned_stride: "misaligned write", "index 9 of `out`", "multiple of 16";
        fragment_whose_last_row_is_outside: "out-of-bounds read", "index 200 of `in`";
        tile_whose_rows_are_misaligned: "misaligned write", "index 20 of shared `tile`";
        fragments_of_two_warps_overlap: "data race in shared memory", "shared `tile`";
        product_after_lanes_have_returned: "not all lanes of the warp reach", "block (3, 0, 0)",
            "thread (8, 0, 0) has returned";
        mma_that_half_a_warp_skips: "not all lanes of the warp reach", "thread (16, 0, 0)";
        load_in_each_branch: "not all lanes of the warp reach", "thread (1, 0, 0)";
    }
    races {
        shared_read_after_write: "data race in shared memory", "of shared `tile`", "written at",
            "read at";
        shared_write_after_read: "data race in shared memory", "written at", "read at";
        shared_write_after_write: "data race in shared memory", "shared `winner`",
            "thread (0, 0, 0)", "thread (32, 0, 0)";
        warp_without_syncwarp: "data race in shared memory", "`__syncwarp()`";
        syncwarp_between_warps: "data race in shared memory", "thread (0, 0, 0)",
            "thread (40, 0, 0)";
        syncwarp_of_half_a_warp: "data race in shared memory", "thread (0, 0, 0)",
            "thread (20, 0, 0)";
        histogram_read_too_soon: "data race in shared memory", "accessed atomically", "read at";
        byte_within_a_word: "data race in shared memory", "byte 2 of index 0 of shared `word`";
        sum_without_an_atomic: "data race in global memory", "index 0 of `out`";
        blocks_write_one_element: "data race in global memory", "block (0, 0, 0)",
            "block (1, 0, 0)";
        barrier_between_blocks: "data race in global memory", "index 63 of `out`",
            "block (0, 0, 0), thread (63, 0, 0)", "block (1, 0, 0), thread (0, 0, 0)";
        total_cleared_by_one_block: "data race in global memory", "block (1, 0, 0)";
        last_block_without_a_fence: "data race in global memory", "index 1 of `out`",
            "block (0, 0, 0)", "block (3, 0, 0)", "`__threadfence()`";
        lock_with_a_block_fence: "data race in global memory", "index 1 of `out`";
    }
    heap {
        write_past_an_allocation: "out-of-bounds write", "byte 20 of an allocation of 20 bytes";
        write_into_the_next_allocation: "out-of-bounds write", "of an allocation of 16 bytes";
        read_before_a_shared_allocation: "out-of-bounds read", "byte -4 of an allocation of 256";
        read_after_free: "read of freed memory", "allocated at", "freed at";
        free_twice: "double free", "an allocation of 40 bytes";
        free_from_the_middle: "not its allocation's start", "byte 8 of an allocation";
        free_of_a_buffer: "did not come from `malloc` or `new`", "index 0 of `out`";
        allocation_never_written: "uninitialised device memory", "byte 12 of an allocation";
        null_from_a_full_heap: "null pointer write", "4 bytes at offset 12";
        free_while_others_read: "data race in global memory", "thread (63, 0, 0)";
    }
    orders {
        message_with_a_relaxed_store: "data race in global memory", "a release and an acquire";
        message_with_a_relaxed_load: "data race in global memory", "block (2, 0, 0)";
        message_with_a_fence_for_one_block: "data race in global memory", "block (2, 0, 0)";
        message_written_after_its_release: "data race in global memory", "index 1 of `out`";
        wait_at_another_threads_flag: "data race in global memory", "index 11 of `out`";
        wait_at_another_blocks_flag: "data race in global memory", "index 11 of `out`";
        lock_with_a_relaxed_exchange: "data race in global memory", "index 1 of `out`";
        lock_for_one_block: "index 0 of `out`", "not atomic for other blocks";
        count_for_one_block: "index 0 of `out`", "not atomic for other blocks", "block (1, 0, 0)";
        round_with_one_barrier: "data race in shared memory", "shared `tile`";
        read_between_arrival_and_wait: "data race in shared memory", "index 3 of shared `tile`";
        copy_read_one_stage_early: "an asynchronous copy has not delivered";
        copy_awaited_at_the_wrong_barrier: "an asynchronous copy has not delivered";
        copy_by_a_group_without_a_wait: "an asynchronous copy has not delivered";
        stage_released_before_its_use: "data race in shared memory", "shared `item`";
    }
    waits {
        barrier_in_a_branch: "divergent barrier", "thread (0, 0, 0)", "thread (16, 0, 0)";
        barrier_in_each_branch: "divergent barrier", "thread (0, 0, 0)", "thread (1, 0, 0)";
        barrier_in_an_uneven_loop: "divergent barrier", "thread (8, 0, 0)";
        shuffle_from_outside_the_mask: "outside the mask", "lane 20";
        shuffle_from_a_lane_that_returned: "outside the mask", "block (3, 0, 0)";
        lane_outside_its_own_mask: "outside its own mask", "0x0000ffff", "thread (16, 0, 0)";
        mask_names_lanes_at_a_barrier: "never arrives", "0xffffffff", "thread (16, 0, 0)";
        endless_loop: "step limit", "3000000 steps";
        flag_that_nobody_sets: "step limit", "thread (0, 0, 0)";
        barrier_for_too_many: "barrier that does not fill", "fewer threads arrive";
        endless_recursion: "stack overflow";
    }
}
