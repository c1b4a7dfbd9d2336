//! Code for AMD: a linked code object.

mod atomics;
mod borrowing;
mod clock;
mod exits;
#[cfg(test)]
mod fixtures;
mod flags;
mod hidden_arguments;
mod limits;
mod products;
mod registers;
mod resources;
mod schedule;
mod shared;
mod stack;
mod structuriser;
mod traps;

use super::{Backend, Code, Generated, GpuStages, Ir, Job};
use crate::llvm::{Module, Value};
use crate::model::architectures::Architecture;
use crate::model::findings::Findings;
use crate::model::spec::{Language, ModuleSpec};
use crate::model::unit::Format;
use crate::passes::legalize::assembly::Dialect;
use crate::passes::legalize::capabilities::Capabilities;
use crate::passes::legalize::watchdog;
use crate::passes::tune::register_pressure;
use crate::support::digest::{Digest, Fields};
use crate::support::failure::Failure;
use crate::toolchain::Settings;
use crate::toolchain::codegen::{Codegen, Emit, OPTIMISED};
use crate::toolchain::run::Tools;
use gpu_descriptor::Resources;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const CAPABILITIES: Capabilities = Capabilities {
    assembly: Some(Dialect::Amdgcn),
    lacks: |_| false,
    supplies: &[],
    // Our own math library is written with these two.
    has_instruction: |name| {
        matches!(name, "llvm.exp2.f32" | "llvm.log2.f32") || super::canonicalizes_on_gpus(name)
    },
    bad_call: "llvm.trap",
    passes_variadic_arguments: true,
    reads_source: false,
    recursion_budget: Some(stack::RECURSION_BUDGET),
    limit_registers: registers::limit,
    mark_managed: |_, _| {},
};

pub(super) struct Amdgcn(pub &'static Architecture);

impl Backend for Amdgcn {
    fn capabilities(&self) -> &'static Capabilities {
        &CAPABILITIES
    }

    fn clang_mode(&self, settings: &Settings, module: &ModuleSpec) -> Vec<String> {
        flags::for_parser(self.0, module, &settings.toolchain)
    }

    /// ocml, and the libraries that set its options. ROCm releases differ in which of those exist.
    fn vendor_math(&self, settings: &Settings) -> Result<Vec<PathBuf>, Failure> {
        let missing = "math = \"vendor\" needs ocml, from ROCm's device libraries, for AMD targets";
        let folder = settings
            .toolchain
            .rocm_bitcode
            .as_ref()
            .ok_or_else(|| Failure::Tool(missing.into()))?;
        let names = format!(
            "ocml oclc_finite_only_off oclc_unsafe_math_off oclc_daz_opt_off oclc_correctly_rounded_sqrt_on \
         oclc_wavefrontsize64_{} oclc_isa_version_{}",
            if self.0.wave_size == 64 { "on" } else { "off" },
            self.0.name.trim_start_matches("gfx"),
        );
        Ok(names
            .split_whitespace()
            .map(|name| folder.join(format!("{name}.bc")))
            .filter(|path| path.exists())
            .collect())
    }

    fn inspect(&self, module: &Module<'_>, findings: &mut Findings) -> Result<(), Failure> {
        registers::note_launch_bounds(module);
        exits::unwind(module, findings);
        Ok(())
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
        let module = ir.into_module(job.context)?;
        // Functions then take the architecture that clang is given.
        (module.functions().iter()).for_each(|function| function.remove_setting("target-cpu"));
        if let Some(lender) = borrowing::lender(self.0, &module) {
            let mut with_lender = findings.clone();
            let generated = generate_for(lender, job, &module, &mut with_lender)?;
            if borrowing::serves(self.0, generated.resources.values()) {
                *findings = with_lender;
                return Ok(generated);
            }
        }
        generate_for(self.0, job, &module, findings)
    }
}

impl GpuStages for Amdgcn {
    fn before_optimiser(&self, _: Job<'_>, module: &Module<'_>) -> Result<(), Failure> {
        products::define_markers(module).map_err(Failure::internal)?;
        schedule::define_markers(module).map_err(Failure::internal)
    }

    fn optimiser_arguments(&self, _: &ModuleSpec) -> Vec<String> {
        flags::for_codegen(self.0)
    }

    fn after_optimiser(
        &self,
        job: Job<'_>,
        module: &Module<'_>,
        findings: &mut Findings,
    ) -> Result<(), Failure> {
        let waves = schedule::Waves {
            size: self.0.wave_size,
            language: job.unit.module.language,
        };
        schedule::run(module, waves, findings).map_err(Failure::internal)
    }

    fn watchdog(&self) -> watchdog::Style {
        // The steady clock ticks at 100 MHz.
        watchdog::Style {
            tick_shift: 17,
            marks_early: true,
        }
    }
}

fn generate_for<'a>(
    arch: &Architecture,
    job: Job<'a>,
    module: &Module<'_>,
    findings: &mut Findings,
) -> Result<Generated<'a>, Failure> {
    let Job { unit, tools, .. } = job;
    let module = &module.clone();
    let multiplying = products::lower(module, arch, unit.module.fast_math);
    atomics::make_safe(module, arch.name);
    clock::widen(module, arch.name);
    shared::align_dynamic(module);
    traps::pad(module);
    hidden_arguments::drop_unused(module);
    structuriser::guard_phis(module, tools.settings.toolchain.clang_major);
    let mut options = flags::for_codegen(arch);
    options.push(OPTIMISED.into());
    let functions = multiplying.iter().filter_map(|it| module.function(it));
    options.extend(flags::for_scheduler(functions));
    let emit = |module: &Module<'_>, findings: &mut Findings| {
        let (codegen, object) = emit_what_fits(job, module, &options, findings)?;
        let resources = resources::read(&object, arch).map_err(Failure::internal)?;
        Ok::<_, Failure>((codegen, object, resources))
    };

    // The first code shows which kernels spill, and is kept if it is whole and nothing is edited.
    let may_limit = unit.module.language == Language::Cuda;
    let part = without_settled_kernels(module, &multiplying, may_limit)?;
    let (mut codegen, mut object, mut resources) = match &part {
        Some(part) => emit(part, &mut findings.clone())?,
        None => emit(module, findings)?,
    };
    let limited = match may_limit {
        true => registers::limit_blocks(module, &resources),
        false => Vec::new(),
    };
    // Where there are products, it is not indices that fill the registers.
    let spills_indices = |(symbol, kernel): (&String, &Resources)| {
        kernel.spill_bytes > Some(0) && !multiplying.contains(symbol)
    };
    let may_edit = !limited.is_empty() || resources.iter().any(spills_indices);
    if may_edit {
        register_pressure::relieve(module, "v");
    }
    if part.is_some() || may_edit && module.to_bitcode() != codegen.bitcode {
        (codegen, object, resources) = emit(module, findings)?;
    }
    for (symbol, threads) in limited {
        resources
            .entry(symbol)
            .and_modify(|kernel| kernel.max_block_threads = Some(threads));
    }
    let codes = vec![Code {
        format: Format::CodeObject,
        bytes: job
            .outputs
            .get(Digest::of(&object), || link(tools, &object))?,
    }];
    Ok(Generated {
        codes,
        resources,
        codegen,
    })
}

/// A copy that lacks the kernels whose spills would lead to no edit, if there are any. Those have
/// matrix products, and so are slow to generate.
fn without_settled_kernels<'c>(
    module: &Module<'c>,
    multiplying: &HashSet<String>,
    may_limit: bool,
) -> Result<Option<Module<'c>>, Failure> {
    let is_settled = |name: &&String| {
        let kernel = module.function(name).filter(|it| it.is_exported());
        kernel.is_some_and(|it| !may_limit || !registers::is_unbounded(it))
    };
    let settled = Vec::from_iter(multiplying.iter().filter(is_settled));
    if settled.is_empty() {
        return Ok(None);
    }
    let part = module.clone();
    let kernels = settled.into_iter().filter_map(|name| part.function(name));
    kernels.for_each(Value::delete);
    part.run_passes("globaldce").map_err(Failure::internal)?;
    Ok(Some(part))
}

/// Makes an object file, without the kernels that are past the architecture's limits.
fn emit_what_fits<'a>(
    Job { tools, outputs, .. }: Job<'a>,
    module: &Module<'_>,
    options: &[String],
    findings: &mut Findings,
) -> Result<(Codegen<'a>, Vec<u8>), Failure> {
    let mut has_shrunk = tools.settings.toolchain.clang_major < 20
        && limits::leave_out_dynamic_allocas(module, findings);
    loop {
        match has_shrunk {
            true => module.run_passes("globaldce"),
            false => module.verify(),
        }
        .map_err(Failure::internal)?;
        let codegen = Codegen {
            tools,
            bitcode: module.to_bitcode(),
            arguments: [options, &stack::arguments(module)].concat(),
        };
        let mut key = Fields::default();
        key.add(codegen.arguments.join(" ")).add(&codegen.bitcode);
        let failure = match outputs.get(key.digest(), || Ok(codegen.emit(Emit::Object)?.output)) {
            Ok(object) => return Ok((codegen, object)),
            Err(failure) => failure,
        };
        has_shrunk = limits::leave_out_refused(module, findings, &failure.to_string());
        if !has_shrunk {
            return Err(failure);
        }
    }
}

fn link(tools: &Tools<'_>, object: &[u8]) -> Result<Vec<u8>, Failure> {
    let lld = tools.settings.toolchain.lld.as_ref();
    let lld =
        lld.ok_or_else(|| Failure::Tool("AMD targets need lld, which was not found".into()))?;
    tools.write("kernels.o", object)?;

    let (input, output) = (
        tools.scratch.join("kernels.o"),
        tools.scratch.join("kernels.hsaco"),
    );
    let options = [
        "-flavor",
        "gnu",
        "-shared",
        "--no-undefined",
        "--threads=1",
        "-o",
    ]
    .map(Path::new);
    let linked = tools.run(lld, &[&options[..], &[&output, &input]].concat(), &[])?;
    if !linked.succeeded {
        return Err(Failure::Tool(format!(
            "lld failed:\n{}",
            linked.messages.trim()
        )));
    }
    tools.read("kernels.hsaco")
}
