//! Code for the CPU: an object file that cargo links into the binary.

use super::independence::MAX_GROUP;
use super::lower::{self, Flavour};
use super::memory;
use crate::back::{Code, Generated, Job};
use crate::llvm::{Module, Uses, Value};
use crate::model::findings::Findings;
use crate::model::interface::Interface;
use crate::model::unit::Format;
use crate::support::failure::Failure;
use crate::toolchain::codegen::{Codegen, Emit, words};

/// `__gpu::channel()`, which all printing and every assertion goes through.
const CHANNEL_MARKER: &str = "_ZN5__gpu7channelEv";

/// Adds the simulator's checks, given the interface and the symbols of the device variables.
pub(in crate::back) type Checks<'a> = &'a dyn Fn(&Interface, &[String]) -> Result<(), Failure>;

pub(in crate::back) fn generate<'a>(
    Job { unit, tools, .. }: Job<'a>,
    module: &Module<'_>,
    Findings {
        interface,
        omissions,
        ..
    }: &mut Findings,
    checks: Option<Checks<'_>>,
) -> Result<Generated<'a>, Failure> {
    let settings = tools.settings;
    // A library that was linked in has a copy of its own, with a number after the name.
    let mut markers = module.functions();
    markers.retain(|function| function.name().starts_with(CHANNEL_MARKER));
    let printing = Uses::reaching(markers.into_iter().flat_map(Value::calls));
    let kernels = interface.kernels.iter().map(|kernel| &kernel.symbol);
    let printing: Vec<&String> = kernels
        .filter(|symbol| {
            module
                .function(symbol)
                .is_some_and(|f| printing.contains(f))
        })
        .collect();

    lower::adopt(module);
    let variables = memory::device_variables(module, interface);
    if let Some(add) = checks {
        add(interface, &variables)?;
    }
    // Two crates, or two releases of one, may embed the same module. And the library of prebuilt
    // kernels may hold it for another version of the simulator.
    let identity = format!(
        "{} {} {} {}",
        settings.namespace,
        unit.module.name,
        unit.target,
        gpu_abi::sim::VERSION
    );
    let digest = blake3::Hasher::new()
        .update(identity.as_bytes())
        .update(&module.to_bitcode())
        .finalize();
    let symbol = format!("gpu_module_{}", &digest.to_hex()[..32]);
    let is_x86 = settings.triple.starts_with("x86_64");
    let flavour = match checks {
        Some(_) => Flavour::Checked,
        _ if is_x86 => Flavour::X86,
        _ => Flavour::Plain,
    };
    let mut resources = lower::to_loops(module, interface, &variables, omissions, flavour, &symbol)
        .map_err(Failure::internal)?;
    for symbol in printing {
        resources
            .entry(symbol.clone())
            .and_modify(|kernel| kernel.uses_channel = true);
    }

    let mut arguments = words(&format!(
        "-triple {} -mrelocation-model pic -ffunction-sections -fdata-sections -funwind-tables=2 \
         -vectorize-loops -vectorize-slp -mllvm -max-interleave-group-factor={}",
        llvm_triple(&settings.triple),
        MAX_GROUP
    ));
    arguments.extend(words(if is_x86 {
        "-target-cpu x86-64 -tune-cpu generic"
    } else {
        ""
    }));
    if checks.is_some() {
        // Nearly all its time goes to the hooks, which come optimised.
        arguments.push("-O1".into());
    }
    let codegen = Codegen {
        tools,
        bitcode: module.to_bitcode(),
        arguments,
    };
    let codes = vec![Code {
        format: Format::Object { symbol },
        bytes: codegen.emit(Emit::Object)?.output,
    }];
    Ok(Generated {
        codes,
        resources,
        codegen,
    })
}

fn llvm_triple(cargo_triple: &str) -> String {
    cargo_triple.replace("riscv64gc", "riscv64")
}
