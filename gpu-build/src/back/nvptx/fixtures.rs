//! Runs `fixtures/back/nvptx/`.

use super::memory::Memory;
use super::{
    allocas, dependent_launch, dynamic_shared, lane_masks, limits, matrix_spaces, ordering,
    pointer_masks, switches, wide_products,
};
use crate::model::spec::Language;
use crate::passes::harness::{Case, Folder, NVPTX};

const FOLDER: Folder = Folder {
    path: "back/nvptx",
    target: NVPTX,
    passes: &[
        ("allocas", |it| allocas::align(it.module).unwrap()),
        ("dependent_launch", |it| {
            _ = dependent_launch::remove(it.module)
        }),
        ("dynamic_shared", |it| dynamic_shared::align(it.module)),
        ("fit_constants", |it| {
            limits::fit_constants(it.module, Language::Cuda)
        }),
        ("lane_masks", |it| {
            lane_masks::follow_control_flow(it.module).unwrap()
        }),
        ("matrix_spaces", |it| {
            matrix_spaces::name(it.module, &it.interface.kernels)
        }),
        ("memory", shared_bytes),
        ("ordering", |it| {
            ordering::spell_out(it.module, it.setting("clang"), it.setting("sm"))
        }),
        ("pointer_masks", |it| pointer_masks::expand(it.module)),
        ("switches", |it| switches::drop_defaults(it.module)),
        ("wide_products", |it| wide_products::narrow(it.module)),
    ],
    // These work on options and on PTX. `narrowing` has its cases in its own file.
    not_passes: &[
        "contraction",
        "declarations",
        "flags",
        "narrowing",
        "ptxas",
        "text",
    ],
};

fn shared_bytes(case: &Case<'_>) {
    let memory = Memory::of(case.module, ".visible .entry kernel()");
    case.answer(memory.kernels["kernel"].shared_bytes);
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
