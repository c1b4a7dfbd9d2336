//! Runs `fixtures/back/amdgcn/`.

use super::{
    atomics, clock, exits, hidden_arguments, limits, registers, shared, stack, structuriser, traps,
};
use crate::model::findings::Findings;
use crate::passes::harness::{AMDGCN, Case, Folder};
use gpu_descriptor::Resources;

const FOLDER: Folder = Folder {
    path: "back/amdgcn",
    target: AMDGCN,
    passes: &[
        ("atomics", |it| {
            atomics::make_safe(it.module, &it.setting::<String>("arch"))
        }),
        ("clock", |it| {
            clock::widen(it.module, &it.setting::<String>("arch"))
        }),
        ("exits", exits),
        ("hidden_arguments", |it| {
            hidden_arguments::drop_unused(it.module)
        }),
        ("leave_out_dynamic_allocas", leave_out_dynamic_allocas),
        ("limit_blocks", limit_blocks),
        ("note_launch_bounds", |it| {
            registers::note_launch_bounds(it.module)
        }),
        ("shared", |it| shared::align_dynamic(it.module)),
        ("stack", |it| it.answer(&stack::arguments(it.module)[1])),
        ("structuriser", |it| {
            structuriser::guard_phis(it.module, it.setting("llvm"))
        }),
        ("traps", |it| traps::pad(it.module)),
    ],
    not_passes: &["borrowing", "flags", "resources"],
};

fn exits(case: &Case<'_>) {
    let mut findings = Findings {
        interface: case.interface.clone(),
        ..Findings::default()
    };
    exits::unwind(case.module, &mut findings);
}

fn leave_out_dynamic_allocas(case: &Case<'_>) {
    let mut findings = Findings {
        interface: case.interface.clone(),
        ..Findings::default()
    };
    limits::leave_out_dynamic_allocas(case.module, &mut findings);
    case.answer_all(findings.omissions.0.keys());
}

fn limit_blocks(case: &Case<'_>) {
    let used = Resources {
        registers: Some(case.setting("registers")),
        spill_bytes: Some(4 * case.setting::<u32>("spilled")),
        ..Resources::default()
    };
    registers::limit_blocks(case.module, &[("kernel".into(), used)].into());
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
