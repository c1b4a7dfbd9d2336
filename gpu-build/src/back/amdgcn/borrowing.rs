//! Decides when an architecture takes another's code in place of its own.
//!
//! That does not depend on which targets are being built. The work is saved because the lender asks
//! for just the same runs of the tools.

use crate::llvm::{Module, Value};
use crate::model::architectures::Architecture;
use crate::model::target::Target;
use gpu_abi::amdgcn::Borrower;
use gpu_descriptor::Resources;

/// With up to this many, a chip with the smaller register file still holds as many waves as it can.
const FEW_REGISTERS: u32 = 64;
/// A function with more instructions is unlikely to need so few, and generating it twice is slow.
const MOST_TRIED: usize = 2000;

/// The architecture whose code is worth generating first.
pub(super) fn lender(arch: &Architecture, module: &Module<'_>) -> Option<&'static Architecture> {
    let borrower = Borrower::named(arch.name)?;
    let is_large = |function: &Value| function.instructions().len() > MOST_TRIED;
    if borrower.has_fewer_registers && module.definitions().iter().any(is_large) {
        return None;
    }
    Target::parse(borrower.lender)?.architecture()
}

/// Whether the lender's code is as good as the architecture's own would be.
pub(super) fn serves<'a>(
    arch: &Architecture,
    kernels: impl IntoIterator<Item = &'a Resources>,
) -> bool {
    let has_few = |it: &Resources| it.registers.is_some_and(|count| count <= FEW_REGISTERS);
    Borrower::named(arch.name)
        .is_some_and(|it| !it.has_fewer_registers || kernels.into_iter().all(has_few))
}

#[cfg(test)]
mod tests {
    use crate::toolchain::Installation;
    use gpu_abi::amdgcn::BORROWERS;
    use std::process::Command;

    #[test]
    fn a_relabelled_object_is_the_one_that_clang_makes() {
        let found = Installation::find(false, None, &mut Default::default());
        let (clang, folder) = (found.unwrap().tools.clang, tempfile::tempdir().unwrap());
        let source = folder.path().join("empty.ll");
        // A kernel would show gfx1100's harmless way around a fault that not all of its series have.
        std::fs::write(&source, "").unwrap();
        let object = |arch| {
            let mut command = Command::new(&clang);
            command.args("-cc1 -emit-obj -triple amdgcn-amd-amdhsa -o - -target-cpu".split(' '));
            command.arg(arch).arg(&source).output().unwrap().stdout
        };
        for borrower in BORROWERS {
            let (mut lent, own) = (object(borrower.lender), object(borrower.name));
            assert_ne!(lent, own);
            borrower.relabel(&mut lent);
            assert_eq!(lent, own, "{}", borrower.name);
        }
    }
}
