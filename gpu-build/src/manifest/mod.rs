//! Reads gpu.toml.

mod document;
mod edits;
mod exclusions;
mod listing;
mod module;
mod profiles;
mod reader;
mod signature;
mod sources;
mod targets;
#[cfg(test)]
mod tests;
mod tuning;

pub(crate) use document::{Document, Problem};
pub(crate) use edits::Edits;

use crate::model::own_targets::OwnTargets;
use crate::model::spec::{DEFAULT_STANDARD, Language, Math, ModuleSpec};
use crate::model::target::{Target, Vendor};
use crate::support::error::{Error, Result};
use crate::support::files;
use document::Span;
use reader::{Reader, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use toml::de::DeTable;

/// The only version of the file's format so far.
const VERSION: &str = "1";
const DEFAULT_CUDA_ARCH: u32 = 890;

const TOP_KEYS: &[&str] = &[
    "version",
    "sources",
    "exclude",
    "include",
    "host-headers",
    "defines",
    "std",
    "fast-math",
    "fmad",
    "max-registers",
    "math",
    "embed-assembly",
    "line-info",
    "cuda-arch",
    "export",
    "prebuilt",
    "targets",
    "profile",
    "modules",
    "types",
];

/// What gpu.toml asks for. Paths are relative to `root` unless absolute.
#[derive(Debug)]
pub(crate) struct Manifest {
    pub root: PathBuf,
    /// Sorted by name. The variants of a tuned module follow its first.
    pub modules: Vec<ModuleSpec>,
    /// The Rust names of the modules that the build script leaves out.
    pub left_out: BTreeSet<String>,
    /// Whether the build script leaves out anything at all.
    pub is_partial: bool,
    /// Those of `[targets]`. Sorted, and never empty.
    pub targets: Vec<Target>,
    /// Those whose architectures gpu.toml leaves to us.
    pub default_vendors: Vec<Vendor>,
    /// The targets to build in place of those, by cargo profile.
    pub profiles: BTreeMap<String, String>,
    /// Each exported header, with the options at the top of the file.
    pub exports: Vec<ModuleSpec>,
    pub types: Vec<TypeMapping>,
    pub prebuilt: Option<PathBuf>,
    /// The folders in which a new file would become a module.
    pub source_folders: Vec<PathBuf>,
}

/// An entry of `[types]`.
#[derive(Debug)]
pub(crate) struct TypeMapping {
    pub cpp: String,
    pub rust: String,
    pub line: u32,
}

impl Manifest {
    /// `root` is the folder that the document's paths start from.
    pub fn parse(document: &Document, root: &Path, edits: &Edits) -> Result<Self> {
        let (table, syntax_errors) = DeTable::parse_recoverable(&document.text);
        let mut reader = Reader::new(document);
        let manifest = reader.manifest(table.get_ref(), root, edits);
        reader.paths.sort_by_key(|path| path.start);
        let outside_paths = |span: &Span| {
            let before = reader.paths.partition_point(|path| path.start < span.start);
            reader.paths[..before]
                .last()
                .is_none_or(|path| path.end <= span.start)
        };
        // Whatever else seems wrong may follow from the first mistake of syntax.
        let syntax = syntax_errors
            .iter()
            .map(|error| (error.span().unwrap_or_default(), error.message()));
        if let Some((span, message)) = syntax
            .filter(|(span, _)| outside_paths(span))
            .min_by_key(|(span, _)| span.start)
        {
            return Err(document.syntax_error(&span, message));
        }
        reader.problems.sort_by_key(|problem| problem.span.start);
        // Rendering reads the whole text, so only the problems that will be shown are rendered.
        let errors = reader
            .problems
            .into_iter()
            .enumerate()
            .map(|(index, problem)| {
                if problem.span == edits::IN_BUILD_SCRIPT {
                    let error = Error::new(problem.message);
                    let error = error.note("the build script asks for this");
                    problem.help.into_iter().fold(error, Error::help)
                } else if index < Error::MOST_SHOWN {
                    document.error(problem)
                } else {
                    Error::new(problem.message)
                }
            });
        Error::check(errors.collect())?;
        Ok(manifest)
    }
}

impl<'a> Reader<'a> {
    fn manifest(&mut self, table: &'a DeTable<'a>, root: &Path, edits: &Edits) -> Manifest {
        let keys = self.keys(reader::entries(table), TOP_KEYS);
        if let Some(value) = keys
            .get("version")
            .filter(|value| reader::as_text(value).as_deref() != Some(VERSION))
        {
            // A later format's other keys would only add noise.
            let problem = Problem::new(
                &value.span(),
                format!("this gpu-build reads version {VERSION} of gpu.toml"),
            );
            self.problems = vec![problem.help(
                "`version` is that of the file's format; a later one needs a newer gpu-build",
            )];
        }
        let mut shared = ModuleSpec {
            name: String::new(),
            source: PathBuf::new(),
            other_sources: Vec::new(),
            language: Language::Cuda,
            targets: OwnTargets::default(),
            include: Vec::new(),
            defines: BTreeMap::new(),
            standard: DEFAULT_STANDARD,
            fast_math: false,
            fmad: true,
            max_registers: None,
            math: Math::Portable,
            embed_assembly: false,
            line_info: false,
            host_headers: Vec::new(),
            cuda_arch: DEFAULT_CUDA_ARCH,
            features: Default::default(),
            default_features: true,
            instances: Vec::new(),
            elementwise: Vec::new(),
            families: Vec::new(),
            tune: Vec::new(),
            variant: None,
        };
        self.options(&keys, root, &mut shared);

        let (targets, default_vendors) = self.targets(keys.get("targets"));
        let listing = self.listing(
            &keys,
            &listing::Shared {
                root,
                edits,
                options: &shared,
                sets_fmad: keys.contains_key("fmad"),
                targets: &targets,
            },
        );
        if listing.modules.is_empty() && !edits.leaves_out_any() && self.problems.is_empty() {
            let span = keys.get("sources").map_or(0..0, |value| value.span());
            let problem = Problem::new(&span, "no kernel files are listed");
            self.problems.push(
                problem.help(match keys.get("exclude").and(keys.get("sources")) {
                    Some(_) => "`exclude` leaves out every one",
                    None => "name their folder, as in `sources = [\"kernels\"]`",
                }),
            );
        }
        Manifest {
            root: root.to_owned(),
            modules: listing.modules,
            left_out: listing.left_out,
            is_partial: edits.leaves_out_any(),
            targets,
            default_vendors,
            profiles: self.profiles(keys.get("profile")),
            exports: self.exports(keys.get("export"), root, &shared),
            types: self.types(keys.get("types")),
            prebuilt: keys
                .get("prebuilt")
                .and_then(|value| self.path(value))
                .map(|(folder, _)| folder),
            source_folders: listing.folders,
        }
    }

    fn exports(
        &mut self,
        value: Option<&Value<'a>>,
        root: &Path,
        shared: &ModuleSpec,
    ) -> Vec<ModuleSpec> {
        let mut exports = BTreeMap::new();
        for (header, span) in self.paths(value) {
            if !root.join(&header).is_file() {
                self.problems
                    .push(sources::missing("file", root, &header, &span));
            }
            let source = files::tidy(&header, root);
            // No module has a slash in its name.
            let name = format!("export/{}", files::portable(&source));
            exports.insert(
                name.clone(),
                ModuleSpec {
                    name,
                    source,
                    ..shared.clone()
                },
            );
        }
        exports.into_values().collect()
    }

    fn types(&mut self, table: Option<&Value<'a>>) -> Vec<TypeMapping> {
        let entries = self.entries(table).into_iter();
        let mappings = entries.filter_map(|(cpp, span, value)| {
            let rust = self.string(value)?.to_owned();
            Some(TypeMapping {
                cpp: cpp.to_owned(),
                rust,
                line: self.document.line(&span),
            })
        });
        mappings.collect()
    }
}
