//! The files that a compilation read, and their state today.

use crate::front::clang::device_headers;
use crate::front::clang::include_scan::{self, Include};
use crate::front::clang::prelude::EMPTY_FILE;
use crate::front::clang::target_dependence::TargetDependence;
use crate::model::paths::{ENVIRONMENT, HEADERS_ALIAS, ProjectPaths};
use crate::model::spec::ModuleSpec;
use crate::support::digest::{Digest, Fields};
use crate::support::files;
use crate::support::memo::Memo;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// File names, one a line, in a form that is the same in every checkout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InputList(pub String);

/// The present state of the files on an [`InputList`].
pub(crate) struct Snapshot {
    pub list: InputList,
    /// Changes when a file does, and when a new file would be included in its place.
    pub digest: Digest,
    /// The project's own files, by their absolute paths.
    pub own: Vec<PathBuf>,
    /// The system's headers.
    pub system: Vec<PathBuf>,
    /// Folders in which a new header would change the result.
    pub searched: BTreeSet<PathBuf>,
    /// The environment variables that were read.
    pub variables: Vec<String>,
    pub dependence: TargetDependence,
}

struct Content {
    digest: Digest,
    includes: Vec<Include>,
    dependence: TargetDependence,
}

/// Reads each file once in a build, from any number of threads.
pub(crate) struct Inputs {
    paths: ProjectPaths,
    headers: PathBuf,
    scratch: PathBuf,
    started: SystemTime,
    contents: Memo<(String, bool), Option<Arc<Content>>>,
    snapshots: Memo<(String, InputList), Option<Arc<Snapshot>>>,
}

impl Inputs {
    pub fn new(paths: &ProjectPaths, headers: &Path, scratch: &Path) -> Self {
        Self {
            paths: paths.clone(),
            headers: headers.to_owned(),
            scratch: scratch.to_owned(),
            started: SystemTime::now(),
            contents: Memo::default(),
            snapshots: Memo::default(),
        }
    }

    /// The list, from the names by which a compiler opened the files.
    pub fn list(&self, opened: Vec<String>) -> InputList {
        let mut names = BTreeSet::new();
        for path in opened.iter().map(Path::new) {
            if let Ok(name) = path.strip_prefix(&self.headers) {
                // Our headers include each other through `..`, and none is behind a link.
                let mut direct = PathBuf::new();
                for part in name {
                    if part != ".." || !direct.pop() {
                        direct.push(part);
                    }
                }
                names.insert(format!("{HEADERS_ALIAS}{}", files::portable(&direct)));
            } else if !path.starts_with(&self.scratch) && path != EMPTY_FILE {
                names.insert(self.paths.name(path));
            }
        }
        InputList(Vec::from_iter(names).join("\n"))
    }

    /// `None` if a file cannot be read.
    pub fn snapshot(&self, module: &ModuleSpec, list: &InputList) -> Option<Arc<Snapshot>> {
        let key = (module.name.clone(), list.clone());
        self.snapshots
            .get(key, || self.take_snapshot(module, list).map(Arc::new))
    }

    fn take_snapshot(&self, module: &ModuleSpec, list: &InputList) -> Option<Snapshot> {
        let mut fields = Fields::default();
        let (mut own, mut system, mut searched) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut dependence = TargetDependence::default();
        let mut variables = Vec::new();
        for name in list.0.lines() {
            if let Some(variable) = name.strip_prefix(ENVIRONMENT) {
                fields
                    .add(name)
                    .add(format!("{:?}", std::env::var_os(variable)));
                variables.push(variable.to_owned());
                continue;
            }
            let path = &self.paths.locate(name);
            let ours = name.starts_with(HEADERS_ALIAS);
            let is_own = !ours && belongs_to(module, Path::new(name));
            let content = self.content(name, is_own)?;
            fields.add(name).add(content.digest);
            dependence |= content.dependence;
            for include in &content.includes {
                let beside = path.parent().filter(|_| include.quoted);
                for folder in beside
                    .into_iter()
                    .chain(module.include.iter().map(PathBuf::as_path))
                {
                    let candidate = self.paths.root.join(folder).join(&include.name);
                    let exists = candidate.is_file();
                    fields.add([u8::from(exists)]);
                    if exists {
                        break;
                    }
                    // Cargo watches a folder with all that is below it, so never one further out.
                    if !include.name.starts_with('/') && !include.name.contains("..") {
                        searched.extend(
                            candidate
                                .ancestors()
                                .find(|path| path.is_dir())
                                .map(Path::to_owned),
                        );
                    }
                }
            }
            match (ours, is_own) {
                (true, _) => {}
                (_, true) => own.push(path.to_owned()),
                (_, false) => system.push(path.to_owned()),
            }
        }
        Some(Snapshot {
            list: list.clone(),
            digest: fields.digest(),
            own,
            system,
            searched,
            variables,
            dependence,
        })
    }

    /// What the files can tell of the target, the system's headers and ours included.
    pub fn dependence<'a>(&self, names: impl Iterator<Item = &'a str>) -> Option<TargetDependence> {
        let mut files = names.filter(|name| !name.starts_with(ENVIRONMENT));
        files.try_fold(TargetDependence::default(), |mut dependence, name| {
            dependence |= self.content(name, true)?.dependence;
            Some(dependence)
        })
    }

    /// The hash of one file.
    pub fn digest(&self, path: &Path) -> Option<Digest> {
        Some(self.content(&self.paths.name(path), true)?.digest)
    }

    fn content(&self, name: &str, scanned: bool) -> Option<Arc<Content>> {
        self.contents.get((name.to_owned(), scanned), || {
            let bytes = match name.strip_prefix(HEADERS_ALIAS) {
                Some(name) => device_headers::text(name)?.to_vec(),
                None => fs::read(self.paths.locate(name)).ok()?,
            };
            // An installed library may look at the target just as the project's own headers do.
            let is_read = scanned
                || !name.starts_with(HEADERS_ALIAS)
                    && !TargetDependence::is_standard_header(Path::new(name));
            let text = String::from_utf8_lossy(if is_read { &bytes } else { &[] });
            Some(Arc::new(Content {
                digest: Digest::of(&bytes),
                includes: include_scan::includes(if scanned { &text } else { "" }),
                dependence: if name.starts_with(HEADERS_ALIAS) {
                    TargetDependence::of_ours(&text)
                } else {
                    TargetDependence::of(&text)
                },
            }))
        })
    }

    /// Whether a file was saved during this build, so that we and the compiler may have read
    /// different texts.
    pub fn edited_meanwhile(&self, snapshot: &Snapshot) -> bool {
        snapshot.own.iter().any(|path| {
            let modified = fs::metadata(path).and_then(|file| file.modified());
            // A time in the future comes from another machine's clock.
            modified.map_or(true, |time| {
                self.started < time && time <= SystemTime::now()
            })
        })
    }
}

fn belongs_to(module: &ModuleSpec, path: &Path) -> bool {
    let folders = module
        .include
        .iter()
        .map(PathBuf::as_path)
        .chain(module.sources().filter_map(|file| file.parent()));
    path.is_relative()
        || folders
            .filter(|folder| folder.is_absolute())
            .any(|folder| path.starts_with(folder))
}
