//! Turns a module's Rust into IR that the later stages cannot tell from a C++ file's.
//!
//! rustc compiles the module once, for the host, without optimising it. That IR is made independent of
//! the host, also once. For each target, clang then compiles the kernels' wrappers, and the two are linked.

mod adopt;
mod build_scripts;
mod extract;
mod library;
mod local_atomics;
mod package;
mod parameters;
mod polish;
mod retarget;
mod root;
mod rustc;
mod signatures;
mod symbols;
mod wrappers;

use super::reflect::{self, metadata::Metadata};
use crate::llvm::{Context, Module};
use crate::model::findings::Findings;
use crate::model::spec::ModuleSpec;
use crate::passes::legalize::assembly::Dialect;
use crate::passes::legalize::capabilities::Capabilities;
use crate::support::failure::Failure;
use crate::support::memo::Memo;
use crate::toolchain::run::Tools;
use signatures::Signatures;
use std::sync::{Arc, OnceLock};

/// What all of a module's targets share.
struct Portable {
    bitcode: Vec<u8>,
    /// The same, for the targets that do not check each access.
    polished: OnceLock<Result<Vec<u8>, String>>,
    signatures: Signatures,
    /// The C++ that goes with it.
    wrappers: String,
    warnings: Vec<String>,
    depfile: String,
}

type Outcome = Result<Arc<Portable>, Failure>;

/// The Rust modules of one build, by name.
#[derive(Default)]
pub(crate) struct RustModules(Memo<String, Arc<OnceLock<Outcome>>>);

impl RustModules {
    /// The module's IR for one target. `compile` turns CUDA into IR text for that target.
    pub fn parse<'c>(
        &self,
        tools: &Tools<'_>,
        spec: &ModuleSpec,
        context: &'c Context,
        target: &Capabilities,
        compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
    ) -> Result<(Module<'c>, Findings), Failure> {
        let slot = self.0.get(spec.name.clone(), Arc::default);
        let portable = slot.get_or_init(|| make_portable(tools, spec, context).map(Arc::new));
        let portable = portable.clone()?;

        let text = compile(&portable.wrappers)?;
        let module = context.parse(&text).map_err(Failure::internal)?;
        let paths = &tools.settings.paths;
        let generated = reflect::interface(&module, &String::from_utf8_lossy(&text), paths);
        let generated = generated.map_err(Failure::Diagnostics)?;
        let interface = wrappers::name_kernels(&module, generated, &portable.signatures);

        let rust = portable
            .for_target(context, target)
            .map_err(Failure::internal)?;
        if target.assembly == Some(Dialect::Ptx) {
            adopt::check_for_nvidia(&rust, &portable.signatures)?;
        }
        retarget::link(&module, rust, spec).map_err(Failure::internal)?;
        let findings = Findings {
            interface,
            warnings: portable.warnings.clone(),
            depfile: portable.depfile.clone(),
            ..Findings::default()
        };
        Ok((module, findings))
    }
}

impl Portable {
    fn for_target<'c>(
        &self,
        context: &'c Context,
        target: &Capabilities,
    ) -> Result<Module<'c>, String> {
        if target.reads_source {
            return context.parse(&self.bitcode).inspect(polish::remove_marks);
        }
        let polished = self.polished.get_or_init(|| {
            let module = context.parse(&self.bitcode)?;
            polish::run(&module)?;
            Ok(module.to_bitcode())
        });
        context.parse(polished.as_ref()?)
    }
}

fn make_portable(
    tools: &Tools<'_>,
    spec: &ModuleSpec,
    context: &Context,
) -> Result<Portable, Failure> {
    let compiled = rustc::compile(tools, spec)?;
    let metadata = Metadata::new(&compiled.ir);
    let module = extract::parse(context, &compiled.ir, &metadata).map_err(|cause| {
        Failure::Tool(format!(
            "clang {} cannot read what this rustc wrote; a newer clang or gpu-build may:\n{cause}",
            tools.settings.toolchain.clang_major
        ))
    })?;
    adopt::prepare(&module).map_err(Failure::internal)?;
    let signatures = signatures::read(&module, &metadata, spec, &compiled.crate_name)?;
    adopt::finish(&module, &signatures)?;

    let wrappers = wrappers::source(&module, spec, &signatures).map_err(Failure::internal)?;
    let mut inputs = compiled.inputs;
    inputs.extend(wrappers::headers(&wrappers).map(|name| tools.settings.headers.join(name)));
    Ok(Portable {
        bitcode: module.to_bitcode(),
        polished: OnceLock::new(),
        signatures,
        wrappers,
        warnings: compiled.warnings,
        depfile: super::clang::depfile::listing(&inputs),
    })
}
