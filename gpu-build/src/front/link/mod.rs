//! Compiles a module's files apart and links their IR, as `nvcc -rdc` does.
//!
//! That comes before any optimisation, so calls between files are inlined like any other.

mod agreement;

use super::clang::host_code::Damaged;
use super::clang::{Parser, placement};
use crate::llvm::{Module, SHARED_SPACE, Value};
use crate::model::findings::Findings;
use crate::model::interface::Interface;
use crate::model::paths::HEADERS_ALIAS;
use crate::model::unit::Unit;
use crate::support::failure::Failure;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// clang exports a `static` kernel or variable for the host, with one of these and a hash after it.
const EXPORT_MARKS: [&str; 4] = ["__intern__", "__static__", ".intern.", ".static."];

/// One source file, or several that have been linked.
pub(crate) struct File<'c> {
    pub module: Module<'c>,
    /// With its interface, warnings and depfile.
    pub findings: Findings,
    pub damaged: Damaged,
}

/// `read` parses and reflects one file. `prelude` is the precompiled header.
pub(crate) fn files<'c>(
    parser: &Parser<'_>,
    prelude: &Path,
    read: impl Fn(&Parser<'_>) -> Result<File<'c>, Failure>,
) -> Result<File<'c>, Failure> {
    if !parser.unit.module.is_linked() {
        return read(parser);
    }
    let (mut files, mut names, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for part in placement::parts(parser, prelude)? {
        let unit = Unit {
            module: &part,
            ..parser.unit
        };
        match read(&Parser { unit, ..*parser }) {
            Ok(mut file) => {
                prepare(&mut file, files.len());
                files.push(file);
                names.push(parser.tools.settings.paths.name(&part.source));
            }
            Err(Failure::Diagnostics(texts)) => errors.extend(texts),
            Err(failure) => return Err(failure),
        }
    }
    if errors.is_empty() {
        errors = agreement::errors(&files, &names);
    }
    if !errors.is_empty() {
        return Err(Failure::Diagnostics(errors));
    }
    align_shared_arrays(&files);
    let mut whole = files.remove(0);
    for File {
        module,
        findings,
        damaged,
    } in files
    {
        whole.module.link(module).map_err(Failure::internal)?;
        join(&mut whole.findings.interface, findings.interface);
        whole.findings.warnings.extend(findings.warnings);
        whole.findings.depfile += &findings.depfile;
        whole.damaged.join(damaged);
    }
    (whole.damaged).refuse_needed(&whole.module, &whole.findings.interface)?;
    Ok(whole)
}

/// Gives each definition the linkage under which the linker keeps it, once.
fn prepare(
    File {
        module, findings, ..
    }: &mut File<'_>,
    index: usize,
) {
    join_exported_twins(module, &mut findings.interface);
    let Interface {
        kernels, variables, ..
    } = &mut findings.interface;
    let symbols = kernels.iter_mut().map(|kernel| &mut kernel.symbol);
    let symbols = symbols.chain(variables.iter_mut().map(|variable| &mut variable.symbol));
    let mut exposed = HashMap::<_, _>::from_iter(symbols.map(|symbol| (symbol.clone(), symbol)));
    for global in globals(module).filter(|global| !global.is_declaration()) {
        let name = global.name();
        let unmarked = without_export_mark(&name);
        if unmarked.is_some() || global.is_local() {
            // The linker renames the others as it must. These need one name on every target.
            let mut own = unmarked.unwrap_or(&name).to_owned();
            own += &if index > 0 {
                format!("_in_file_{index}")
            } else {
                String::new()
            };
            let symbol = exposed.remove(&name);
            if symbol.is_some() || unmarked.is_some() {
                global.set_name(&own);
                global.export();
            }
            symbol
                .into_iter()
                .for_each(|symbol| *symbol = global.name());
        } else if global.is_droppable() || global.is_exported() && !is_users(global) {
            global.merge_duplicates();
        }
    }
}

/// clang gives a `static` variable its mark on meeting the host's first use. Device code that it
/// has emitted by then keeps a second variable, under the plain name.
fn join_exported_twins(module: &Module<'_>, interface: &mut Interface) {
    let twins = module.variables().into_iter().filter_map(|marked| {
        Some((
            marked,
            module.variable(without_export_mark(&marked.name())?)?,
        ))
    });
    for (marked, plain) in Vec::from_iter(twins) {
        let (kept, other) = match marked.is_declaration() {
            true => (plain, marked),
            false => (marked, plain),
        };
        interface.variables.retain(|it| it.symbol != other.name());
        other.replace_uses_with(kept);
        other.delete();
    }
}

fn without_export_mark(symbol: &str) -> Option<&str> {
    let is_hash = |text: &str| text.len() > 8 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let splits = EXPORT_MARKS.iter().filter_map(|it| symbol.rsplit_once(it));
    splits
        .filter(|(_, hash)| is_hash(hash))
        .map(|it| it.0)
        .next()
}

/// Every file has its own copy of what clang, our headers and gpu.toml add.
fn is_users(global: Value) -> bool {
    let is_ours = global
        .location()
        .is_some_and(|at| at.file.starts_with(HEADERS_ALIAS));
    let name = global.name();
    !is_ours
        && !["__gpu_", "__hip_cuid_"]
            .iter()
            .any(|it| name.starts_with(it))
}

/// Of two declarations of one array, the linker would keep the first's alignment.
fn align_shared_arrays(files: &[File<'_>]) {
    let mut first = HashMap::new();
    for array in files.iter().flat_map(|file| file.module.variables()) {
        if array.is_declaration() && array.ty().address_space() == SHARED_SPACE {
            let first: Value = *first.entry(array.name()).or_insert(array);
            first.set_alignment(first.alignment().max(array.alignment()));
        }
    }
}

fn globals(module: &Module<'_>) -> impl Iterator<Item = Value> + use<> {
    module.functions().into_iter().chain(module.variables())
}

/// Templates and inline variables that several files use appear once.
fn join(whole: &mut Interface, part: Interface) {
    let kernels = whole.kernels.iter().map(|it| it.symbol.clone());
    let variables = whole.variables.iter().map(|it| it.symbol.clone());
    let known: HashSet<String> = kernels.chain(variables).collect();
    (whole.kernels).extend((part.kernels.into_iter()).filter(|it| !known.contains(&it.symbol)));
    (whole.variables).extend((part.variables.into_iter()).filter(|it| !known.contains(&it.symbol)));
    for (id, definition) in part.types {
        whole.types.entry(id).or_insert(definition);
    }
}
