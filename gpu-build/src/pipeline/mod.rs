//! Compiles one unit. `stages.rs` lists the stages and passes.

mod arch_sharing;
mod dumps;
#[cfg(test)]
mod sharing_tests;
mod stages;

use crate::back::{self, Code, Generated, Job};
use crate::front::clang::libraries::Libraries;
use crate::front::clang::prelude::{HeaderCache, Preludes};
use crate::front::clang::{ParseCache, Parser, arguments};
use crate::front::rust::RustModules;
use crate::llvm::Context;
use crate::model::findings::Findings;
use crate::model::spec::{Math, ModuleSpec};
use crate::model::target::Target;
use crate::model::unit::{Compiled, CompiledImage, Format, Unit};
use crate::support::failure::Failure;
use crate::support::symbols;
use crate::toolchain::Settings;
use crate::toolchain::codegen::Emit;
use crate::toolchain::outputs::Outputs;
use crate::toolchain::run::Tools;
use arch_sharing::ArchSharing;
use gpu_descriptor::{Entry, Resources};
use std::collections::BTreeMap;
use std::path::Path;

/// Compiles units, from any number of threads. Each call runs one tool at a time.
pub(crate) struct Compiler<'a> {
    pub settings: &'a Settings,
    scratch: &'a Path,
    outputs: Outputs,
    preludes: Preludes<'a>,
    parses: ParseCache,
    libraries: Libraries,
    rust: RustModules,
    sharing: ArchSharing,
}

impl<'a> Compiler<'a> {
    /// Starts no tool and opens no library. Working files go below `scratch`.
    pub fn new(settings: &'a Settings, scratch: &'a Path, cache: &'a dyn HeaderCache) -> Self {
        Self {
            settings,
            scratch,
            outputs: Outputs::new(scratch),
            preludes: Preludes::new(scratch, cache),
            parses: ParseCache::default(),
            libraries: Libraries::default(),
            rust: RustModules::default(),
            sharing: ArchSharing::new(scratch),
        }
    }

    /// clang's arguments for parsing the module, as an editor would want them.
    pub fn editor_arguments(&self, module: &ModuleSpec, target: &Target) -> Vec<String> {
        let flags = back::of(target).parser_flags(self.settings, module);
        arguments::for_editor(self.settings, module, &flags)
    }

    /// Calls one of the functions that read an exported header, with the precompiled prelude.
    #[cfg(feature = "export")]
    pub fn with_parser<T>(
        &self,
        module: &ModuleSpec,
        target: &Target,
        read: impl FnOnce(&Parser<'_>, &Path) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let parser = Parser {
            tools: &Tools {
                settings: self.settings,
                scratch: self.scratch,
            },
            unit: Unit {
                module,
                target,
                interface_only: true,
                dumps: &Default::default(),
            },
            flags: &back::of(target).parser_flags(self.settings, module),
        };
        read(&parser, &self.preludes.get(&parser)?.path)
    }

    /// Compiles one unit. Errors and warnings have C++ names where the stages gave symbols.
    pub fn compile(&self, unit: Unit<'_>) -> Result<Compiled, Failure> {
        let mut compiled = self
            .compile_with_symbols(unit)
            .map_err(Failure::with_names)?;
        for warning in &mut compiled.warnings {
            *warning = symbols::in_message(warning);
        }
        Ok(compiled)
    }

    fn compile_with_symbols(&self, unit: Unit<'_>) -> Result<Compiled, Failure> {
        let folder = tempfile::tempdir_in(self.scratch)
            .map_err(|error| Failure::io("write in", self.scratch, &error))?;
        let tools = &Tools {
            settings: self.settings,
            scratch: folder.path(),
        };
        let context = &Context::new(&self.settings.toolchain.libllvm).map_err(Failure::Tool)?;
        let backend = back::of(unit.target);
        let mut flags = backend.parser_flags(self.settings, unit.module);
        if unit.module.math == Math::Vendor {
            flags.libraries = backend.vendor_math(self.settings)?;
        }
        let parser = Parser {
            tools,
            unit,
            flags: &flags,
        };

        let (generated, mut findings) = stages::run(
            self,
            &parser,
            Job {
                unit,
                tools,
                context,
                outputs: &self.outputs,
            },
        )?;
        let mut compiled = Compiled::default();
        if let Some(generated) = generated {
            let omitted = findings.omissions.warnings(&findings.interface.kernels);
            findings.warnings.extend(omitted);
            compiled.dumps = dumps::stages(&parser, &self.preludes, context, &generated)?;
            // PTX is its own assembly.
            if unit.module.embed_assembly
                && generated
                    .codes
                    .iter()
                    .all(|code| code.format != Format::Ptx)
            {
                compiled.assembly = Some(generated.codegen.emit(Emit::Assembly)?.into_text());
            }
            let entries = entries(&findings, &generated)?;
            let image = |Code { format, bytes }| CompiledImage {
                format,
                bytes,
                entries: entries.clone(),
            };
            compiled.images = generated.codes.into_iter().map(image).collect();
        }
        Ok(Compiled {
            interface: findings.interface,
            warnings: findings.warnings,
            depfile: findings.depfile,
            ..compiled
        })
    }
}

/// What an image holds of each kernel of the interface, by symbol.
fn entries(
    findings: &Findings,
    generated: &Generated<'_>,
) -> Result<BTreeMap<String, Entry>, Failure> {
    let entry = |symbol: &String| {
        if let Some(reason) = findings.omissions.0.get(symbol) {
            return Ok(Entry::Absent {
                reason: reason.clone(),
            });
        }
        let missing = || Failure::internal(format!("`{symbol}` is missing from the code"));
        let resources = generated.resources.get(symbol).ok_or_else(missing)?.clone();
        let bound = findings.bounds.get(symbol).copied();
        Ok(Entry::Present(Resources {
            max_block_threads: bound.or(resources.max_block_threads),
            uses_channel: resources.uses_channel || findings.printing.contains(symbol),
            is_cooperative: findings.cooperative.contains(symbol),
            uses_heap: findings.allocating.contains(symbol),
            cluster: findings.clusters.get(symbol).copied(),
            ..resources
        }))
    };
    let symbols = findings
        .interface
        .kernels
        .iter()
        .map(|kernel| &kernel.symbol);
    symbols
        .map(|symbol| Ok((symbol.clone(), entry(symbol)?)))
        .collect()
}
