//! Runs `fixtures/back/cpu/waves/`.

use super::variation::Variation;
use super::*;
use crate::passes::harness::{Case, Folder, NVPTX};

const FOLDER: Folder = Folder {
    path: "back/cpu/waves",
    target: NVPTX,
    passes: &[
        ("expose", expose),
        ("finish_shared_reads", |it| {
            pauses::finish_shared_reads(it.module, step(it))
        }),
        ("is_fatal", |it| {
            it.answer(variation(it).divergence.is_fatal)
        }),
        ("share_grid_strides", |it| {
            pauses::share_grid_strides(it.module, step(it))
        }),
        ("start_from_zero", |it| {
            counters::start_from_zero(it.module, step(it))
        }),
        ("variation", pattern),
        ("widen", widen),
        ("yield_in_exchanging_loops", |it| {
            pauses::yield_in_exchanging_loops(it.module, step(it))
        }),
    ],
    // `launch` rests on a test by the runtime, and `pattern` has tests of its own. The cases of
    // `widen/runs` and `widen/memory` cover the other parts of that pass.
    not_passes: &[
        "launch",
        "pattern",
        "widen/conditions",
        "widen/control",
        "widen/lane_loop",
        "widen/mod",
        "widen/operations",
        "widen/values",
    ],
};

fn step(case: &Case<'_>) -> Step {
    Step::find(case.module, 0).unwrap()
}

fn variation(case: &Case<'_>) -> Variation {
    Variation::of(case.module, &divergence::order(case.function()))
}

fn expose(case: &Case<'_>) {
    if exchanges::are_all_that_waits(step(case)) {
        exchanges::expose(case.module, step(case));
    }
}

/// Answers with the offset of the last lane of `%result`.
fn pattern(case: &Case<'_>) {
    case.answer_all(variation(case).pattern(case.value("result")).map(|it| {
        let doubt = if it.is_proved { "" } else { " if checked" };
        format!("{}{doubt}", it.offsets[LANES - 1])
    }));
}

fn widen(case: &Case<'_>) {
    // A step that is given up may leave declarations behind.
    let module = case.module.clone();
    if widen::step(&module, Step::find(&module, 0).unwrap()) {
        module
            .run_passes("function(sroa,early-cse,adce,simplifycfg)")
            .unwrap();
        case.end_with(&module);
    }
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
