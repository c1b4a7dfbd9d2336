//! The back ends, a folder each, which turn legal IR into one target's code.

mod amdgcn;
mod cpu;
mod nvptx;
mod sim;

use crate::front::clang::arguments::TargetFlags;
use crate::llvm::{Context, Module};
use crate::model::findings::Findings;
use crate::model::spec::{Language, ModuleSpec};
use crate::model::target::Target;
use crate::model::unit::{Format, Unit};
use crate::passes::legalize::capabilities::Capabilities;
use crate::passes::legalize::watchdog;
use crate::passes::tune::cast_alignment;
use crate::support::failure::Failure;
use crate::toolchain::Settings;
use crate::toolchain::codegen::Codegen;
use crate::toolchain::outputs::Outputs;
use crate::toolchain::run::Tools;
use gpu_descriptor::Resources;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// All that the pipeline knows of a target. It calls these in the order in which they stand.
pub(crate) trait Backend {
    fn capabilities(&self) -> &'static Capabilities;

    /// What makes clang parse a module for this target.
    fn clang_mode(&self, settings: &Settings, module: &ModuleSpec) -> Vec<String>;

    /// What else clang needs when it emits IR.
    fn clang_ir_flags(&self) -> Vec<String> {
        Vec::new()
    }

    /// The bitcode files of the vendor's math library, for `math = "vendor"`.
    fn vendor_math(&self, _settings: &Settings) -> Result<Vec<PathBuf>, Failure> {
        Ok(Vec::new())
    }

    /// Sees the module while it still has its debug info.
    fn inspect(&self, module: &Module<'_>, findings: &mut Findings) -> Result<(), Failure>;

    /// `None` for a target whose code is optimised only as it is generated.
    fn as_gpu(&self) -> Option<&dyn GpuStages> {
        None
    }

    /// Makes the code. Kernels that turn out not to fit are added to the omissions.
    fn generate<'a>(
        &self,
        job: Job<'a>,
        ir: Ir<'_>,
        findings: &mut Findings,
    ) -> Result<Generated<'a>, Failure>;
}

/// A GPU's part in optimising, which architectures with one sharing base do once for all.
pub(crate) trait GpuStages {
    fn before_optimiser(&self, job: Job<'_>, module: &Module<'_>) -> Result<(), Failure>;

    fn optimiser_arguments(&self, module: &ModuleSpec) -> Vec<String>;

    fn after_optimiser(
        &self,
        job: Job<'_>,
        module: &Module<'_>,
        findings: &mut Findings,
    ) -> Result<(), Failure>;

    fn watchdog(&self) -> watchdog::Style;
}

/// The one place where a target becomes its back end.
pub(crate) fn of(target: &Target) -> Box<dyn Backend> {
    match target {
        Target::Nvptx(arch) => Box::new(nvptx::Nvptx(arch)),
        Target::Amdgcn(arch) => Box::new(amdgcn::Amdgcn(arch)),
        Target::Cpu => Box::new(cpu::Cpu),
        Target::Sim => Box::new(sim::Sim),
    }
}

impl dyn Backend {
    /// Whether a cast pointer counts as aligned. hipcc is clang, so a .hip file may count on clang's
    /// caution, and the CPU gains nothing.
    pub fn aligns_casts(&self, module: &ModuleSpec) -> bool {
        self.as_gpu().is_some() && module.language == Language::Cuda
    }

    /// The parser's flags, with no library linked in.
    pub fn parser_flags(&self, settings: &Settings, module: &ModuleSpec) -> TargetFlags {
        let mut ir = self.clang_ir_flags();
        if self.aligns_casts(module) {
            ir.extend(cast_alignment::CLANG_FLAGS.map(String::from));
        }
        TargetFlags {
            mode: self.clang_mode(settings, module),
            ir,
            libraries: Vec::new(),
            assembly: self.capabilities().assembly,
        }
    }
}

/// A GPU's own instruction also knows whether to flush subnormals.
fn canonicalizes_on_gpus(intrinsic: &str) -> bool {
    intrinsic.starts_with("llvm.canonicalize.") && !intrinsic.ends_with("f16")
}

/// The unit that a back end works on, and its tools.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub unit: Unit<'a>,
    pub tools: &'a Tools<'a>,
    pub context: &'a Context,
    pub outputs: &'a Outputs,
}

/// A module in the form in which the last stage left it, since converting takes time.
pub(crate) enum Ir<'c> {
    Parsed(Module<'c>),
    Bitcode(Vec<u8>),
}

impl<'c> Ir<'c> {
    fn into_module(self, context: &'c Context) -> Result<Module<'c>, Failure> {
        match self {
            Self::Parsed(module) => Ok(module),
            Self::Bitcode(bitcode) => context.parse(&bitcode).map_err(Failure::internal),
        }
    }

    fn into_bitcode(self) -> Vec<u8> {
        match self {
            Self::Parsed(module) => module.to_bitcode(),
            Self::Bitcode(bitcode) => bitcode,
        }
    }
}

/// What a back end made.
pub(crate) struct Generated<'a> {
    pub codes: Vec<Code>,
    /// By kernel symbol.
    pub resources: BTreeMap<String, Resources>,
    /// For other views of the same code.
    pub codegen: Codegen<'a>,
}

/// One form of a unit's code.
pub(crate) struct Code {
    pub format: Format,
    pub bytes: Vec<u8>,
}
