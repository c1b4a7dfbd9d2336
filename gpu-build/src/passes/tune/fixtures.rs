//! Runs `fixtures/passes/tune/`.

use super::*;
use crate::passes::harness::{Case, Folder, NVPTX};
use crate::toolchain::codegen::{Codegen, words};

const FOLDER: Folder = Folder {
    path: "passes/tune",
    target: NVPTX,
    passes: &[
        ("call_arguments", |it| {
            it.answer_all(call_arguments::pass_in_registers(it.module))
        }),
        ("cast_alignment", |it| {
            cast_alignment::raise(it.module, || cast_alignment::Stated {
                structs: [("_ZTS4int4".into(), 16)].into(),
                lowered: Some(it.setting("lowered")),
            })
        }),
        ("division", |it| {
            it.answer_all(division::expand(it.module).unwrap())
        }),
        ("kernel_parameters", |it| {
            it.answer_all(kernel_parameters::read_in_place(it.module))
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
        ("wide_copies", |it| wide_copies::widen(it.module)),
    ],
    not_passes: &["load_batching/mod"],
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
