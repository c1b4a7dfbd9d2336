//! Keeps `__AMDGCN_WAVEFRONT_SIZE` true on the CPU, whose wave size is chosen at run time.
//!
//! A .hip file that names the macro, or one of hipCUB's or rocWMMA's for it, gets warps of that size
//! on every CPU device, as a .cu file does. Any other follows the device.

use super::depfile;
use super::target_dependence::HIPCUB_WAVE_MACROS;
use crate::llvm::Module;
use crate::model::spec::ModuleSpec;
use crate::toolchain::Settings;

const MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";
/// How rocWMMA's names for its value start.
const ROCWMMA_NAMES: [&str; 3] = ["AMDGCN_WAVE_SIZE", "ROCWMMA_ARCH_", "ROCWMMA_WAVE"];
/// The function through which the device headers ask.
const QUESTION: &str = "__gpu_has_fixed_warps";

/// `depfile` lists what the module read.
pub(crate) fn settle(module: &Module<'_>, spec: &ModuleSpec, depfile: &str, settings: &Settings) {
    let questions = module.calls_to(QUESTION);
    if questions.is_empty() {
        return;
    }
    // A mention in a comment counts too, which is harmless: either size is a valid one.
    let names_macro = |text: &str| {
        let mut others = HIPCUB_WAVE_MACROS.iter().chain(&ROCWMMA_NAMES);
        text.contains(MACRO) || others.any(|name| text.contains(name))
    };
    let is_named_in = |file: String| {
        let path = settings.paths.root.join(file);
        !path.starts_with(&settings.headers)
            && std::fs::read(path).is_ok_and(|text| names_macro(&String::from_utf8_lossy(&text)))
    };
    let is_fixed = names_macro(&format!("{:?} {:?}", spec.defines, spec.instances))
        || depfile::prerequisites(depfile).into_iter().any(is_named_in);
    for call in questions {
        call.replace_with(call.ty().constant(is_fixed.into()));
    }
}
