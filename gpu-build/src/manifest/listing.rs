//! Decides which modules there are, and which files and which table each has.

use super::document::{Problem, Span};
use super::edits::{self, Edits, IN_BUILD_SCRIPT};
use super::exclusions::Exclusion;
use super::module;
use super::reader::{self, Keys, Reader, Value};
use super::sources::{self, Sources};
use crate::model::spec::{CRATE_MANIFEST, Language, ModuleSpec, is_rust_source};
use crate::model::target::Target;
use crate::support::error::Error;
use crate::support::{files, suggest};
use gpu_descriptor::naming::identifier;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What the listing starts from.
pub(super) struct Shared<'s> {
    pub root: &'s Path,
    pub edits: &'s Edits,
    /// The options at the top of the file.
    pub options: &'s ModuleSpec,
    /// Whether those include `fmad`.
    pub sets_fmad: bool,
    pub targets: &'s [Target],
}

#[derive(Default)]
pub(super) struct Listing {
    /// Sorted by name.
    pub modules: Vec<ModuleSpec>,
    /// The Rust names of the modules that the build script leaves out.
    pub left_out: BTreeSet<String>,
    /// The folders in which a new file would be found.
    pub folders: Vec<PathBuf>,
}

/// A module before its table is applied.
struct Listed<'a> {
    name: String,
    files: Vec<PathBuf>,
    span: Span,
    keys: Option<Keys<'a>>,
}

impl<'a> Reader<'a> {
    pub(super) fn listing(&mut self, keys: &Keys<'a>, shared: &Shared<'_>) -> Listing {
        let Shared { root, edits, .. } = *shared;
        let entries = self.paths(keys.get("exclude"));
        let exclude = self.exclusions(root, entries);
        let script_exclude = self.exclusions(root, from_script(&edits.exclude));

        let mut sources = Sources::new(root);
        sources.has_prebuilt = keys.get("prebuilt").is_some();
        let entries = self.paths(keys.get("sources"));
        let problems_before = self.problems.len();
        let mut found = BTreeMap::new();
        // The build script may add what gpu.toml leaves out.
        for (entries, exclude) in [(entries, &exclude[..]), (from_script(&edits.sources), &[])] {
            for (entry, span) in entries {
                let files = sources.find(&entry, &span, exclude);
                for file in files
                    .map_or_else(|it| self.refuse(it), Some)
                    .unwrap_or_default()
                {
                    found.entry(file).or_insert_with(|| span.clone());
                }
            }
        }
        if self.problems.len() > problems_before {
            return Listing::default();
        }
        let mut listed = self.listed(keys, shared, &mut sources, &exclude, found);
        let seen = listed.iter().flat_map(|it| &it.files);
        let seen = Vec::from_iter(seen.chain(&sources.excluded));
        for exclusion in exclude.iter().chain(&script_exclude) {
            self.problems.extend(exclusion.check(root, &seen).err());
        }

        let mut left_out = BTreeSet::new();
        listed.retain_mut(|module| {
            (module.files).retain(|file| !script_exclude.iter().any(|it| it.covers(file)));
            let stays = !module.files.is_empty() && !edits.excludes_module(&module.name);
            left_out.extend((!stays).then(|| identifier(&module.name)));
            stays
        });
        self.check_names(&listed);
        let mut modules = Vec::from_iter(listed.into_iter().map(|it| self.configured(it, shared)));
        for name in &edits.excluded_modules {
            if !left_out.contains(&identifier(name)) {
                self.problems.push(edits::no_module(name, &modules));
            }
        }
        self.edit_instances(edits, &mut modules, &left_out);
        Listing {
            modules,
            left_out,
            folders: sources.folders,
        }
    }

    fn exclusions(&mut self, root: &Path, entries: Vec<(PathBuf, Span)>) -> Vec<Exclusion> {
        let read = |(entry, span): (PathBuf, Span)| {
            Exclusion::new(root, &entry, &span).map_or_else(|it| self.refuse(it), Some)
        };
        entries.into_iter().filter_map(read).collect()
    }

    /// The modules, sorted by name. One whose files are all excluded has none.
    fn listed(
        &mut self,
        keys: &Keys<'a>,
        shared: &Shared<'_>,
        sources: &mut Sources<'_>,
        exclude: &[Exclusion],
        found: BTreeMap<PathBuf, Span>,
    ) -> Vec<Listed<'a>> {
        let mut listed = Vec::new();
        // By Rust name, so that `[modules.box_blur]` serves `box-blur.cu` too.
        let mut tables = BTreeMap::new();
        let added = shared.edits.modules.keys();
        let added = BTreeSet::from_iter(added.map(|name| identifier(name)));
        for (name, span, value) in self.entries(keys.get("modules")) {
            let entries = self.entries(Some(&value));
            let keys = self.keys(entries, module::KEYS);
            let source = keys.get("source").copied();
            if !self.is_module_name(name, &span) {
                continue;
            }
            if let Some(source) = source.filter(|_| !added.contains(&identifier(name))) {
                let entries = self.source_entries(source);
                listed.push(Listed {
                    name: name.to_owned(),
                    files: self.module_files(entries, sources, exclude),
                    span,
                    keys: Some(keys),
                });
            } else if (tables.insert(identifier(name), (name, span.clone(), keys))).is_some() {
                let message = format!("the module `{name}` has two tables");
                self.problems.push(Problem::new(&span, message));
            }
        }
        for (name, entries) in &shared.edits.modules {
            if entries.is_empty() {
                let message = format!("the module `{name}` has no files");
                self.problems.push(Problem::new(&IN_BUILD_SCRIPT, message));
            }
            if self.is_module_name(name, &IN_BUILD_SCRIPT) {
                listed.push(Listed {
                    name: name.clone(),
                    files: self.module_files(from_script(entries), sources, &[]),
                    span: IN_BUILD_SCRIPT,
                    keys: tables.remove(&identifier(name)).map(|(.., keys)| keys),
                });
            }
        }

        // A file that some `source` names is no module under its own name, unless that has a table.
        let taken = BTreeSet::from_iter(listed.iter().flat_map(|it| it.files.clone()));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(file, _)| taken.contains(file));
        for (file, span) in found {
            let name = stem(&file);
            let keys = tables.remove(&identifier(&name)).map(|(.., keys)| keys);
            if keys.is_some() || !taken.contains(&file) {
                let files = vec![file];
                listed.push(Listed {
                    name,
                    files,
                    span,
                    keys,
                });
            }
        }

        // The table of an excluded file or module waits for it to come back.
        let excluded = BTreeSet::from_iter(sources.excluded.iter().map(|it| identifier(&stem(it))));
        let mut names = Vec::from_iter(listed.iter().map(|it| it.name.as_str()));
        names.sort_unstable();
        let (waiting, unknown): (Vec<_>, Vec<_>) = tables.into_values().partition(|(name, ..)| {
            excluded.contains(&identifier(name)) || shared.edits.excludes_module(name)
        });
        for (name, span, _) in unknown.into_iter().take(Error::MOST_SHOWN) {
            let advice = suggest::advice(name, &names, "modules");
            let problem = Problem::new(&span, format!("no source file is named `{name}`"));
            self.problems.push(problem.help(format!(
                "{advice}\nto add a file under this name, set `source`"
            )));
        }
        listed.extend(waiting.into_iter().map(|(name, span, _)| Listed {
            name: name.to_owned(),
            files: Vec::new(),
            span,
            keys: None,
        }));
        listed.sort_by(|a, b| a.name.cmp(&b.name));
        listed
    }

    fn is_module_name(&mut self, name: &str, span: &Span) -> bool {
        let is_bad =
            name.is_empty() || name.contains(|c: char| c.is_control() || "/\\".contains(c));
        let problem = || Problem::new(span, format!("{name:?} cannot be the name of a module"));
        self.problems.extend(is_bad.then(problem));
        !is_bad
    }

    fn source_entries(&mut self, source: Value<'a>) -> Vec<(PathBuf, Span)> {
        if reader::items(source).is_empty() {
            let problem = Problem::new(&source.span(), "a module needs at least one file");
            self.problems.push(problem);
        }
        self.paths(Some(&source))
    }

    /// In the order of the entries, each once. A file that is named outright is never excluded.
    fn module_files(
        &mut self,
        entries: Vec<(PathBuf, Span)>,
        sources: &mut Sources<'_>,
        exclude: &[Exclusion],
    ) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> = Vec::new();
        for (entry, span) in entries {
            let is_named = sources.root.join(&entry).is_file();
            let found = sources.find(&entry, &span, if is_named { &[] } else { exclude });
            for file in found
                .map_or_else(|it| self.refuse(it), Some)
                .unwrap_or_default()
            {
                let other = files.iter().find(|other| **other != file);
                if other.is_some_and(|other| is_rust_source(other) || is_rust_source(&file)) {
                    let problem = Problem::new(&span, "a module in Rust has one file");
                    self.problems
                        .push(problem.help("that file can bring in others with `mod`"));
                    break;
                }
                let differs =
                    |first: &&PathBuf| sources::language(first) != sources::language(&file);
                if let Some(first) = files.first().filter(differs) {
                    let [first, file] = [first, &file].map(|it| files::portable(it));
                    let message = format!("`{first}` and `{file}` are in different languages");
                    let help = "the files of a module are all .cu or all .hip";
                    self.problems.push(Problem::new(&span, message).help(help));
                    break;
                }
                if !files.contains(&file) {
                    files.push(file);
                }
            }
        }
        files
    }

    fn check_names(&mut self, listed: &[Listed<'_>]) {
        let mut by_rust_name = BTreeMap::new();
        for second in listed {
            if let Some(first) = by_rust_name.insert(identifier(&second.name), second) {
                self.problems.push(same_name(first, second));
            }
        }
        let one_too_many = listed.get(sources::MAX_SOURCES);
        self.problems
            .extend(one_too_many.map(|it| sources::too_many(&it.span)));
    }

    fn configured(&mut self, mut listed: Listed<'a>, shared: &Shared<'_>) -> ModuleSpec {
        let source = listed.files.remove(0);
        let mut spec = ModuleSpec {
            name: listed.name,
            language: sources::language(&source).unwrap_or(Language::Cuda),
            source,
            other_sources: listed.files,
            ..shared.options.clone()
        };
        if spec.is_rust() {
            // Rust promises that a product is rounded, and crates rely on that.
            spec.fmad &= shared.sets_fmad;
        }
        if let Some(keys) = listed.keys {
            let for_cpp = module::CPP_KEYS.iter().filter(|_| spec.is_rust());
            for (key, value) in for_cpp.filter_map(|key| Some((key, keys.get(key)?))) {
                let message = format!("`{key}` is for C++, and this module is in Rust");
                self.problems.push(Problem::new(&value.span(), message));
            }
            self.options(&keys, shared.root, &mut spec);
            self.features(&keys, &mut spec);
            self.bindings(&keys, &mut spec);
            if let Some(value) = keys.get("tune") {
                spec.tune = self.choices(value);
            }
            if let Some(value) = keys.get("targets") {
                spec.targets = self.own_targets(value, shared.targets);
            }
        }
        spec
    }
}

fn from_script(paths: &[PathBuf]) -> Vec<(PathBuf, Span)> {
    Vec::from_iter(paths.iter().map(|path| (path.clone(), IN_BUILD_SCRIPT)))
}

/// A crate is named after its folder.
fn stem(file: &Path) -> String {
    let folder = file.parent().and_then(Path::file_name);
    let folder = folder.filter(|_| file.ends_with(CRATE_MANIFEST));
    let stem = folder.or(file.file_stem()).unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

fn same_name(first: &Listed<'_>, second: &Listed<'_>) -> Problem {
    let (name, span) = (identifier(&first.name), &second.span);
    let [first, second] = [first, second].map(|it| files::portable(&it.files[0]));
    Problem::new(
        span,
        format!("two modules are named `{name}`: `{first}` and `{second}`"),
    )
    .help(format!(
        "give one another name:\n[modules.{}_2]\nsource = \"{second}\"",
        name.trim_start_matches("r#")
    ))
}
