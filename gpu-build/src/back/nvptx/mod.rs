//! Code for NVIDIA: PTX, and a cubin where ptxas is at hand.

mod allocas;
mod contraction;
mod declarations;
mod dependent_launch;
mod dynamic_shared;
#[cfg(test)]
mod fixtures;
mod flags;
mod lane_masks;
mod limits;
mod matrix_spaces;
mod memory;
mod narrowing;
mod ordering;
mod pointer_masks;
mod ptxas;
mod switches;
mod text;
mod wide_products;

use super::{Backend, Code, Generated, GpuStages, Ir, Job};
use crate::front::clang::arguments::NEWEST_PTX;
use crate::llvm::{Module, Value};
use crate::model::architectures::Architecture;
use crate::model::findings::Findings;
use crate::model::spec::{Language, ModuleSpec};
use crate::model::unit::Format;
use crate::passes::legalize::assembly::Dialect;
use crate::passes::legalize::capabilities::Capabilities;
use crate::passes::legalize::watchdog;
use crate::passes::tune::{
    aligned_loops, convergence, early_loads, load_batching, local_arrays, register_pressure,
    unswitching, whole_elements, wide_copies,
};
use crate::support::failure::Failure;
use crate::toolchain::Settings;
use crate::toolchain::codegen::{Codegen, Emit, words};
use gpu_descriptor::Resources;
use limits::{Limits, Needs};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The driver sets aside each thread's stack for all the threads that the GPU can hold, so this is dear.
const RECURSION_BUDGET: u32 = 3 << 10;
/// For the registers that the functions past the last check save and spill.
const STACK_MARGIN: u32 = 1 << 10;

const CAPABILITIES: Capabilities = Capabilities {
    assembly: Some(Dialect::Ptx),
    lacks: |_| false,
    supplies: &[
        "vprintf",
        "__nvvm_reflect",
        "malloc",
        "free",
        "__cuda_syscall_aligned_malloc",
    ],
    has_instruction: super::canonicalizes_on_gpus,
    bad_call: "llvm.trap",
    passes_variadic_arguments: false,
    reads_source: false,
    recursion_budget: Some(RECURSION_BUDGET),
    limit_registers: |module, kernel, count| {
        module.annotate(kernel, "maxnreg", module.context.int(32).constant(count))
    },
    mark_managed: |module, variable| {
        module.annotate(variable, "managed", module.context.int(32).constant(1))
    },
};

pub(super) struct Nvptx(pub &'static Architecture);

impl Backend for Nvptx {
    fn capabilities(&self) -> &'static Capabilities {
        &CAPABILITIES
    }

    fn clang_mode(&self, _: &Settings, module: &ModuleSpec) -> Vec<String> {
        flags::for_parser(self.0, module)
    }

    fn vendor_math(&self, settings: &Settings) -> Result<Vec<PathBuf>, Failure> {
        let missing =
            "math = \"vendor\" needs libdevice, from the CUDA toolkit, for NVIDIA targets";
        let library = settings.toolchain.libdevice.clone();
        Ok(vec![library.ok_or_else(|| Failure::Tool(missing.into()))?])
    }

    fn inspect(&self, module: &Module<'_>, findings: &mut Findings) -> Result<(), Failure> {
        findings.assembly_lines = limits::assembly_lines(module);
        limits::check_names(&findings.interface)
    }

    fn as_gpu(&self) -> Option<&dyn GpuStages> {
        Some(self)
    }

    fn generate<'a>(
        &self,
        job: Job<'a>,
        ir: Ir<'_>,
        findings: &mut Findings,
    ) -> Result<Generated<'a>, Failure> {
        let Job {
            unit,
            tools,
            context,
            ..
        } = job;
        let arch = self.0;
        let mut codegen = Codegen {
            tools,
            bitcode: ir.into_bitcode(),
            arguments: flags::for_codegen(arch, unit.module),
        };
        let mut version = arch.oldest_ptx;
        let module = context.parse(&codegen.bitcode).map_err(Failure::internal)?;
        let (text, needs) = loop {
            let text = emit(&mut codegen, &mut version)?;
            if arch.capability < dependent_launch::FIRST_CAPABILITY
                && text.contains(dependent_launch::INSTRUCTION)
                && dependent_launch::remove(&module)
            {
                codegen.bitcode = module.to_bitcode();
                continue;
            }
            let needs = Needs::of(&module, &text);
            let limits = Limits {
                arch,
                module: unit.module,
                has_ptxas: tools.settings.toolchain.ptxas.is_some(),
                findings,
            };
            let left_out = limits.check(&needs, &module)?;
            if left_out.is_empty() {
                break (text, needs);
            }
            let kernels = left_out.keys().filter_map(|symbol| module.function(symbol));
            kernels.for_each(Value::delete);
            module.run_passes("globaldce").map_err(Failure::internal)?;
            codegen.bitcode = module.to_bitcode();
            findings.omissions.0.extend(left_out);
        };
        let mut text = text::with_version(&text, version.max(needs.version()));
        if !unit.module.fmad {
            text = contraction::forbid(&text);
        }

        let mut codes = Vec::new();
        let mut resources = BTreeMap::new();
        let awaiting = dependent_launch::awaiting(&module, &text);
        for (symbol, used) in needs.memory.kernels {
            let function = module.function(&symbol);
            let guarded = function.filter(|_| findings.guarded.contains(&symbol));
            let kernel: &mut Resources = resources.entry(symbol).or_default();
            kernel.stack_bytes = guarded.map(|it| {
                let arrays = u32::try_from(local_arrays::deepest_stack(&module, it));
                (arrays.unwrap_or(u32::MAX)).saturating_add(RECURSION_BUDGET + STACK_MARGIN)
            });
            kernel.awaits_previous = function.is_some_and(|it| awaiting.contains(it));
            kernel.static_shared_bytes = u32::try_from(used.shared_bytes).unwrap_or(u32::MAX);
        }
        if let Some(ptxas) = &tools.settings.toolchain.ptxas {
            match ptxas::assemble(tools, ptxas, arch.name, &mut text, &mut resources)? {
                Some(bytes) => codes.push(Code {
                    format: Format::Cubin,
                    bytes,
                }),
                None => findings.warnings.push(format!(
                    "{} cannot assemble for {}, so only PTX is embedded",
                    ptxas.display(),
                    arch.name
                )),
            }
        }
        codes.push(Code {
            format: Format::Ptx,
            bytes: text.into_bytes(),
        });
        Ok(Generated {
            codes,
            resources,
            codegen,
        })
    }
}

impl GpuStages for Nvptx {
    fn before_optimiser(&self, job: Job<'_>, module: &Module<'_>) -> Result<(), Failure> {
        convergence::relax(module);
        whole_elements::load(module);
        dynamic_shared::align(module);
        limits::fit_constants(module, job.unit.module.language);
        Ok(())
    }

    fn optimiser_arguments(&self, module: &ModuleSpec) -> Vec<String> {
        flags::for_optimiser(self.0, module)
    }

    fn after_optimiser(
        &self,
        job: Job<'_>,
        module: &Module<'_>,
        findings: &mut Findings,
    ) -> Result<(), Failure> {
        pointer_masks::expand(module);
        matrix_spaces::name(module, &findings.interface.kernels);
        wide_copies::widen(module);
        unswitching::loops(module).map_err(Failure::internal)?;
        aligned_loops::add(module).map_err(Failure::internal)?;
        load_batching::loops(module);
        early_loads::hoist(module);
        register_pressure::relieve(module, "r");
        wide_products::narrow(module);
        if job.unit.module.language == Language::Hip {
            lane_masks::follow_control_flow(module).map_err(Failure::internal)?;
        }
        switches::drop_defaults(module);
        allocas::align(module).map_err(Failure::internal)?;
        let clang = job.tools.settings.toolchain.clang_major;
        ordering::spell_out(module, clang, self.0.capability);
        Ok(())
    }

    fn watchdog(&self) -> watchdog::Style {
        // The clock counts nanoseconds.
        watchdog::Style {
            tick_shift: 20,
            marks_early: false,
        }
    }
}

/// Raises `version` until the back end has every instruction that it needs.
fn emit(codegen: &mut Codegen<'_>, version: &mut u32) -> Result<String, Failure> {
    loop {
        let newer = [70, 78, 81, NEWEST_PTX].into_iter().find(|v| v > version);
        match (codegen.emit(Emit::Assembly), newer) {
            (Err(Failure::Tool(cause)), Some(newer)) if text::may_need_newer_version(&cause) => {
                // LLVM takes the highest version that it is given.
                let feature = format!("-target-feature +ptx{newer}");
                codegen.arguments.extend(words(&feature));
                *version = newer;
            }
            (result, _) => return Ok(narrowing::move_floats_before_stores(&result?.into_text())),
        }
    }
}
