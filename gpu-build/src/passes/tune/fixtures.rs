//! Runs `fixtures/passes/tune/`.

use super::*;
use crate::passes::harness::{Case, Folder, NVPTX};
use crate::toolchain::codegen::{Codegen, words};

const FOLDER: Folder = Folder {
    path: "passes/tune",
    target: NVPTX,
    passes: &[
        ("aligned_loops", |it| aligned_loops::add(it.module).unwrap()),
        ("call_arguments", |it| {
            it.answer_all(call_arguments::pass_in_registers(it.module))
        }),
        ("cast_alignment", |it| {
            cast_alignment::raise(it.module, || cast_alignment::Stated {
                structs: [("_ZTS4int4".into(), 16)].into(),
                lowered: Some(it.setting("lowered")),
            })
        }),
        ("convergence", |it| convergence::relax(it.module)),
        ("division", |it| {
            it.answer_all(division::expand(it.module).unwrap())
        }),
        ("early_loads", |it| early_loads::hoist(it.module)),
        ("kernel_parameters", |it| {
            it.answer_all(kernel_parameters::read_in_place(it.module))
        }),
        ("late_inlining", |it| {
            it.answer_all(late_inlining::request(it.module))
        }),
        ("load_batching", |it| load_batching::loops(it.module)),
        ("local_arrays", |it| {
            it.answer(local_arrays::ask_for_unrolling(it.module, it.function()))
        }),
        ("optimiser", optimiser),
        ("picked_indices", |it| {
            it.answer(picked_indices::expand(it.module, it.value("array")))
        }),
        ("register_pressure", |it| {
            register_pressure::relieve(it.module, "r")
        }),
        ("unswitching", |it| unswitching::loops(it.module).unwrap()),
        ("whole_elements", |it| whole_elements::load(it.module)),
        ("wide_copies", |it| wide_copies::widen(it.module)),
    ],
    not_passes: &[
        "aligned_loops/mod",
        "effects",
        "guarded_loads",
        "load_batching/mod",
        "loop_copy",
    ],
};

/// Starts from what clang's optimiser makes of the IR alone.
fn optimiser(case: &Case<'_>) {
    let context = case.module.context;
    let codegen = || Codegen {
        tools: case.tools,
        bitcode: case.module.to_bitcode(),
        arguments: words("-triple nvptx64-nvidia-cuda -target-cpu sm_80"),
    };
    case.start_from(&context.parse(&codegen().optimise().unwrap()).unwrap());
    case.end_with(&optimiser::optimise(context, codegen()).unwrap());
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
