//! Runs `fixtures/passes/ptx/`. `tests/ptx` checks what each instruction means.

use super::{constant_bank, splice, thread_variables, translate};
use crate::passes::harness::{AMDGCN, Case, Folder};

const FOLDER: Folder = Folder {
    path: "passes/ptx",
    target: AMDGCN,
    passes: &[
        ("constant_bank", |it| constant_bank::define(it.module)),
        ("splice", |it| splice::strings(it.module)),
        ("thread_variables", |it| {
            thread_variables::place(it.module, &it.interface.kernels)
        }),
        ("translate", translate),
    ],
    not_passes: &[],
};

/// The forms stay declarations.
fn translate(case: &Case<'_>) {
    let translated = translate::run(case.module, &case.interface.kernels, |_| {
        Ok(b"; empty"[..].into())
    });
    case.answer(translated.map_or("malformed", |()| "accepted"));
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}
