//! Finds a module's kernels, and learns their signatures from the marks that `#[kernel]` leaves.

use super::parameters::{Parameters, Source};
use super::symbols::{self, INSTANCE, MARK, ROOT};
use crate::front::reflect::metadata::{Metadata, Node};
use crate::llvm::{Cfg, Module, Value};
use crate::model::spec::ModuleSpec;
use crate::passes::legalize::heap;
use crate::support::digest::Digest;
use crate::support::failure::Failure;
use crate::support::files;
use gpu_descriptor::{Kernel, Language, Location, TypeDef, TypeId, naming};
use std::collections::BTreeMap;

pub(super) struct Signatures {
    pub kernels: Vec<Signature>,
    pub types: BTreeMap<TypeId, TypeDef>,
}

pub(super) struct Signature {
    pub kernel: Kernel,
    /// The symbol of the function that reads the arguments and calls the kernel.
    pub entry: String,
    pub max_threads: Option<u64>,
}

/// For IR in which nothing has been inlined. `metadata` is that of rustc's own text.
pub(super) fn read(
    module: &Module<'_>,
    metadata: &Metadata<'_>,
    spec: &ModuleSpec,
    crate_name: &str,
) -> Result<Signatures, Failure> {
    let held_by = |root: Value| {
        let mut globals = Vec::new();
        root.initializer()
            .inspect(|it| it.collect_globals(&mut globals));
        globals.pop().filter(|it| it.is_function())
    };
    let roots = module
        .variables()
        .into_iter()
        .filter(|it| it.name().contains(ROOT));
    let mut kernels = Vec::from_iter(roots.filter_map(held_by).map(|function| (function, None)));

    let mut errors = Vec::new();
    for (index, instance) in spec.instances.iter().enumerate() {
        let function = module
            .variable(&format!("{INSTANCE}{index}"))
            .and_then(held_by);
        let function = function.filter(|it| mark_in(*it).is_some());
        let alias = Some(instance.alias.clone());
        let problem = match (
            function,
            kernels.iter_mut().find(|it| Some(it.0) == function),
        ) {
            (None, _) => "is not a `#[kernel]` function".to_owned(),
            (_, Some((_, Some(other)))) => format!("is already named `{other}`"),
            (_, Some(known)) => {
                known.1 = alias;
                continue;
            }
            (Some(function), None) => {
                kernels.push((function, alias));
                continue;
            }
        };
        errors.push(format!(
            "{}:{}: error: `{}` {problem}",
            instance.file, instance.line, instance.expression
        ));
    }

    let file = files::portable(&spec.source);
    let mut parameters = Parameters::new(metadata, crate_name, &file);
    let mut signatures = Vec::new();
    for (function, alias) in kernels {
        match signature(module, metadata, &mut parameters, function) {
            Ok(mut signature) => {
                signature.kernel.alias = alias;
                signatures.push(signature);
            }
            Err(more) => errors.extend(more),
        }
    }
    if !errors.is_empty() {
        return Err(Failure::Diagnostics(errors));
    }
    // rustc's own order follows its hashes. An instance keeps its place in every variant.
    signatures.sort_by_key(|it| {
        (
            it.kernel.location.file.clone(),
            it.kernel.location.line,
            it.kernel.alias.clone(),
            it.kernel.symbol.clone(),
        )
    });
    Ok(Signatures {
        kernels: signatures,
        types: parameters.into_types(),
    })
}

fn mark_in(function: Value) -> Option<Value> {
    function
        .instructions()
        .into_iter()
        .find(|it| it.calls_function(MARK))
}

fn signature<'a>(
    module: &Module<'_>,
    metadata: &'a Metadata<'a>,
    parameters: &mut Parameters<'a>,
    function: Value,
) -> Result<Signature, Vec<String>> {
    let unreadable = || {
        let name = symbols::path(&function.name());
        vec![format!(
            "error: gpu-build cannot read what this rustc made of the kernel `{name}`"
        )]
    };
    let node = metadata
        .describing(&function.name())
        .ok_or_else(unreadable)?;
    let arguments = mark_in(function).ok_or_else(unreadable)?.arguments();
    let [entry, description, _, max_threads] = arguments.try_into().map_err(|_| unreadable())?;
    let description = description
        .as_string_literal()
        .filter(|_| entry.is_function());
    let description = description.ok_or_else(unreadable)?;
    let mut lines = description.split('\n');
    let is_safe = lines.next() == Some("safe");
    let names = Vec::from_iter(lines.next().unwrap_or_default().split_terminator(','));
    let doc = Vec::from_iter(lines.map(|line| line.strip_prefix(' ').unwrap_or(line))).join("\n");

    let (scope, name) = (
        parameters.scope(&node),
        symbols::without_paths(&node.text("name")),
    );
    let location = Location {
        file: metadata
            .follow(&node, "file")
            .unwrap_or_default()
            .text("filename"),
        line: node.number("line") as u32,
    };
    let (mut params, mut errors) = (Vec::new(), Vec::new());
    let sources = sources(metadata, entry);
    // An entry that read more than the stub passes would read past it.
    if sources.len() != names.len() {
        return Err(unreadable());
    }
    for (source, param) in sources.iter().zip(names) {
        match parameters.convert(&node, source, param, is_safe) {
            Ok(converted) => params.extend(converted),
            Err(reason) => errors.push(format!(
                "{location}: error: the kernel `{name}` cannot take `{param}: {}`: {reason}",
                parameters.spelling(&source.ty)
            )),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let kernel = Kernel {
        symbol: symbol(module, &scope, &name, &node),
        language: if is_safe {
            Language::SafeRust
        } else {
            Language::UnsafeRust
        },
        doc: doc.trim().to_owned(),
        alias: None,
        generated: false,
        scope,
        name,
        location,
        params,
    };
    Ok(Signature {
        kernel,
        entry: entry.name(),
        max_threads: max_threads.as_int().filter(|count| *count != 0),
    })
}

/// One for each parameter, from the calls that gpu-kernel's `entry.rs` describes.
fn sources<'a>(metadata: &Metadata<'a>, entry: Value) -> Vec<Source<'a>> {
    let instructions = Cfg::new(entry)
        .blocks
        .into_iter()
        .flat_map(|it| it.instructions());
    let (mut sources, mut is_element) = (Vec::new(), false);
    for symbol in instructions.filter_map(Value::callee).map(Value::name) {
        let path = symbols::path(&symbol);
        let node = metadata
            .describing(&symbol)
            .filter(|_| path.contains("gpu_kernel::entry::"));
        let Some(node) = node else { continue };
        match node.text("name").split('<').next() {
            Some("vouch") => is_element = !path.contains("Unvouched"),
            Some("read") => {
                let signature = metadata.follow(&node, "type").unwrap_or_default();
                let result = metadata.references(&signature, "types").first().copied();
                sources.push(Source {
                    ty: result.and_then(|it| metadata.node(it)).unwrap_or_default(),
                    is_by_value: path.contains("ByValue"),
                    is_element,
                });
            }
            _ => {}
        }
    }
    sources
}

/// What profilers show: the kernel's own name, if that can be a symbol and means nothing else.
fn symbol(module: &Module<'_>, scope: &[String], name: &str, node: &Node<'_>) -> String {
    let symbol = files::plain_name(&naming::qualified(scope, name));
    let is_taken = module.function(name).is_some()
        || heap::FUNCTIONS.iter().any(|it| it.0 == name)
        || name.starts_with('_');
    match symbol == name && !is_taken {
        true => symbol,
        false => {
            let digest = Digest::of(naming::qualified(scope, &node.text("name")));
            let start = symbol.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            format!("{}_{}", start.trim_end_matches('_'), digest.short())
        }
    }
}
