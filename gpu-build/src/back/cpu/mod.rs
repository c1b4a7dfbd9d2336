//! Lowers device IR to code for the host's processor.
//!
//! Each kernel becomes a state machine for one thread, which returns at every barrier, wave
//! operation and polling loop. For each place that it can resume from, a loop runs it over a range
//! of threads. Those loops are what LLVM vectorises, and what the runtime's scheduler calls.

pub(crate) mod abi;
mod address;
mod arithmetic;
mod calls;
mod faults;
pub(super) mod fields;
#[cfg(test)]
mod fixtures;
mod guards;
mod independence;
mod interleave;
mod linear;
mod local_bounds;
mod lockstep;
mod loops;
mod lower;
mod memory;
pub(super) mod object;
mod program;
mod recursion;
mod region;
mod retarget;
mod shape;
mod split;
mod stack;
mod step;
mod streaming;
mod table;
mod unrolling;
mod values;
pub(super) mod waits;
mod waves;

use super::{Backend, Generated, Ir, Job};
use crate::front::clang::arguments::cuda_mode;
use crate::llvm::Module;
use crate::model::findings::Findings;
use crate::model::spec::ModuleSpec;
use crate::passes::legalize::capabilities::Capabilities;
use crate::passes::legalize::direct_calls;
use crate::support::failure::Failure;
use crate::toolchain::Settings;

/// CPU code starts as IR for this architecture. Our headers use none of its instructions there.
const STAND_IN: &str = "sm_89";

pub(super) const CAPABILITIES: Capabilities = Capabilities {
    assembly: None,
    lacks: |function| function.name().starts_with("llvm.nvvm."),
    supplies: &[],
    has_instruction: |_| false,
    bad_call: direct_calls::BAD_CALL,
    passes_variadic_arguments: false,
    reads_source: false,
    recursion_budget: None,
    limit_registers: |_, _, _| {},
    mark_managed: |_, _| {},
};

pub(super) struct Cpu;

impl Backend for Cpu {
    fn capabilities(&self) -> &'static Capabilities {
        &CAPABILITIES
    }

    fn clang_mode(&self, _: &Settings, module: &ModuleSpec) -> Vec<String> {
        let mut arguments = cuda_mode(STAND_IN, 0);
        arguments.push("-D__GPU_TARGET_CPU__=1".into());
        arguments.push(format!("-D__GPU_CUDA_ARCH__={}", module.cuda_arch));
        arguments
    }

    fn inspect(&self, module: &Module<'_>, _: &mut Findings) -> Result<(), Failure> {
        faults::report_traps(module);
        Ok(())
    }

    fn generate<'a>(
        &self,
        job: Job<'a>,
        ir: Ir<'_>,
        findings: &mut Findings,
    ) -> Result<Generated<'a>, Failure> {
        object::generate(job, &ir.into_module(job.context)?, findings, None)
    }
}
