//! Learns what a parsed module declares, and keeps the part that its target can run.

use super::frontend::Parsed;
use super::{Failure, Interface, Omissions, Unit, instances, obstacles, prepare};
use crate::llvm::{Context, Module};
use crate::places::Places;
use crate::reflect;
use crate::target::Target;
use std::collections::HashMap;

/// What is known of a module before any code is made.
#[derive(Clone)]
pub(super) struct Findings {
    pub interface: Interface,
    /// The most threads that `__launch_bounds__` allows, by kernel symbol.
    pub bounds: HashMap<String, u32>,
    pub omissions: Omissions,
    pub warnings: Vec<String>,
    pub depfile: String,
}

/// For an interface-only unit, the module is left as it was parsed.
pub(super) fn read<'c>(
    context: &'c Context,
    unit: Unit<'_>,
    places: &Places,
    Parsed {
        ir,
        warnings,
        depfile,
    }: Parsed,
) -> Result<(Module<'c>, Findings), Failure> {
    let module = context.parse(ir.as_bytes()).map_err(Failure::internal)?;
    let mut interface = reflect::interface(&module, &ir, places).map_err(Failure::Diagnostics)?;
    instances::name(&module, unit.module, &mut interface)?;
    drop(ir);
    let bounds = reflect::launch_bounds(&module);
    let mut omissions = Omissions::default();
    if !unit.interface_only {
        omissions = obstacles::remove_kernels(&module, &interface.kernels, unit.target);
        obstacles::require_definitions(&module, &interface.kernels, unit.target)?;
        // The simulator reads it later.
        if *unit.target != Target::Sim {
            module.strip_debug_info();
        }
        prepare::unpack_shared_addresses(&module);
        prepare::keep_only_interface(&module, &interface).map_err(Failure::internal)?;
        prepare::widen_narrow_casts(&module);
    }
    let findings = Findings {
        interface,
        bounds,
        omissions,
        warnings,
        depfile,
    };
    Ok((module, findings))
}
