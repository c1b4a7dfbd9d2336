//! `griddepcontrol`, by which a kernel that starts early waits for the launch before it.
//!
//! Before sm_90 no launch starts early, so a statement that holds nothing else can go.

use crate::llvm::{Module, Uses, Value};
use crate::passes::ptx;

pub(super) const FIRST_CAPABILITY: u32 = 90;
pub(super) const INSTRUCTION: &str = "griddepcontrol";

/// The inline assembly whose instructions satisfy `test`.
fn calls(module: &Module<'_>, test: fn(&[String]) -> bool) -> Vec<Value> {
    let fits = |text: String| {
        let mnemonics = || ptx::statements(&text).into_iter().map(|it| it.mnemonic);
        text.contains(INSTRUCTION) && test(&Vec::from_iter(mnemonics()))
    };
    let all = module.definitions().into_iter();
    let all = all.flat_map(Value::instructions);
    all.filter(|it| it.assembly().is_some_and(fits)).collect()
}

/// The functions that can reach a wait. `text` is the module's PTX.
pub(super) fn awaiting(module: &Module<'_>, text: &str) -> Uses {
    if !text.contains(INSTRUCTION) {
        return Uses::reaching([]);
    }
    Uses::reaching(calls(module, |mnemonics| {
        mnemonics.iter().any(|it| it == "griddepcontrol.wait")
    }))
}

/// Returns whether there was any.
pub(super) fn remove(module: &Module<'_>) -> bool {
    let only_controls = |all: &[String]| all.iter().all(|it| it.starts_with(INSTRUCTION));
    let mut calls = calls(module, only_controls);
    calls.retain(|call| call.users().is_empty());
    calls.iter().copied().for_each(Value::erase);
    !calls.is_empty()
}
