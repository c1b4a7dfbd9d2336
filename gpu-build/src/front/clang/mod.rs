//! Turns a module's CUDA or HIP source into unoptimised IR.

mod accumulators;
pub(crate) mod arguments;
pub(crate) mod depfile;
pub(crate) mod device_headers;
mod dialect;
pub(crate) mod elementwise;
#[cfg(feature = "export")]
pub(crate) mod exported;
mod foreign_assembly;
pub(crate) mod host_code;
pub(crate) mod host_warnings;
pub(crate) mod include_scan;
pub(crate) mod instances;
mod leading_includes;
mod libclang;
pub(crate) mod libraries;
pub(crate) mod placement;
pub(crate) mod prelude;
mod repair;
mod spelled_attributes;
pub(crate) mod target_dependence;
pub(crate) mod warp_size;

use crate::model::unit::Unit;
use crate::support::failure::Failure;
use crate::toolchain::diagnostics::Diagnostics;
use crate::toolchain::run::{Outcome, Tools};
use arguments::TargetFlags;
use leading_includes::LeadingIncludes;
use repair::Repair;
use repair::shared_repairs::SharedRepairs;
use spelled_attributes::SpelledAttributes;
use std::path::Path;

const DEPFILE: &str = "inputs.d";
/// This one lists missing headers too.
const TOLERANT_DEPFILE: &str = "tolerated.d";

/// clang, set up for one unit.
#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    pub tools: &'a Tools<'a>,
    pub unit: Unit<'a>,
    pub flags: &'a TargetFlags,
}

impl Parser<'_> {
    fn common_arguments(&self) -> Vec<String> {
        arguments::common(self.tools.settings, self.unit.module, self.flags)
    }

    fn ir_arguments(&self) -> Vec<String> {
        arguments::emit_ir(self.tools.settings, self.flags)
    }
}

/// What the parses of one build keep for each other.
#[derive(Default)]
pub(crate) struct ParseCache {
    leading_includes: LeadingIncludes,
    repairs: SharedRepairs,
    spelled_attributes: SpelledAttributes,
}

pub(crate) struct Parsed {
    pub ir: String,
    pub warnings: Vec<String>,
    pub depfile: String,
    pub damaged: host_code::Damaged,
}

/// `prelude` is the precompiled header for this unit.
pub(crate) fn parse(
    parser: &Parser<'_>,
    prelude: &Path,
    cache: &ParseCache,
) -> Result<Parsed, Failure> {
    let Parser { tools, .. } = *parser;
    let emit = parser.ir_arguments();
    let track = arguments::track(&tools.scratch.join(DEPFILE));
    let defines = &accumulators::arguments(parser, prelude)?;
    let parse_with =
        |headers: &[String]| run(parser, &[&emit[..], &track, defines, headers].concat());
    let mut quick = None;
    if let Some(shortcut) = cache.leading_includes.shortcut(parser, prelude)? {
        let mut outcome = parse_with(&shortcut.arguments)?;
        outcome
            .messages
            .insert_str(0, &shortcut.precompiled.messages);
        quick = Some(outcome);
    }
    let outcome = quick.map_or_else(|| parse_with(&prelude::use_arguments(prelude)), Ok)?;
    // A precompiled header knows its files by their absolute paths.
    let Diagnostics {
        errors,
        mut warnings,
    } = Diagnostics::parse(&tools.settings.paths.in_message(&outcome.messages));
    warnings.retain(|warning| !dialect::tells_of_overload(warning));
    if !outcome.succeeded && (errors.is_empty() || Diagnostics::tell_of_crash(&outcome.messages)) {
        return Err(failure(errors, &outcome));
    }
    let repair = Repair {
        parser,
        prelude,
        defines,
        shared: &cache.repairs,
    };
    if repair::is_needed(&outcome) {
        return repair.parse(outcome);
    }
    let depfile = String::from_utf8_lossy(&tools.read(DEPFILE)?).into_owned();
    if cache.spelled_attributes.may_be_in(parser, &depfile) {
        return repair.parse(outcome);
    }
    Ok(Parsed {
        ir: outcome.into_text(),
        warnings,
        depfile,
        damaged: Default::default(),
    })
}

/// The module after the preprocessor, with the prelude and with line markers. It has been compiled,
/// so what errors it has are in host code.
pub(crate) fn preprocess(parser: &Parser<'_>, extra: &[String]) -> Result<String, Failure> {
    let action = ["-E", "-o", "-"].map(String::from);
    let arguments = [&action[..], &arguments::include_prelude(), extra].concat();
    Ok(run_tolerantly(parser, &arguments)?.into_text())
}

/// Like [`run`], but goes on past missing headers and any number of errors.
pub(crate) fn run_tolerantly(parser: &Parser<'_>, action: &[String]) -> Result<Outcome, Failure> {
    let mut arguments = arguments::track(&parser.tools.scratch.join(TOLERANT_DEPFILE));
    arguments.extend(["-Xclang", "-MG", "-ferror-limit=0"].map(String::from));
    run(parser, &[&arguments, action].concat())
}

/// Runs clang on the module's source, followed by the code that gpu.toml asks for.
pub(crate) fn run(parser: &Parser<'_>, action: &[String]) -> Result<Outcome, Failure> {
    let Parser { tools, unit, .. } = *parser;
    let mut arguments = parser.common_arguments();
    arguments.extend(arguments::of_module(unit.module));
    arguments.extend_from_slice(action);
    arguments.push("-fno-crash-diagnostics".into());
    // The dot keeps a name that starts with a dash from being read as an option.
    let source = unit.module.source.display().to_string();
    let source = if source.starts_with(['-', '@']) {
        format!("./{source}")
    } else {
        source
    };
    let generated = instances::source(unit.module) + &elementwise::source(unit.module);
    if generated.is_empty() {
        arguments.push(source);
        return tools.clang(&arguments, &[]);
    }
    arguments.push("-".into());
    tools.clang(
        &arguments,
        format!("#include \"{source}\"\n{generated}").as_bytes(),
    )
}

fn failure(errors: Vec<String>, outcome: &Outcome) -> Failure {
    if errors.is_empty() {
        Failure::Tool(format!("clang failed:\n{}", outcome.messages.trim()))
    } else {
        Failure::Diagnostics(errors)
    }
}
