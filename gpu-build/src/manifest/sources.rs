//! Finds the files that `sources` names.

use super::document::{Problem, Span};
use super::exclusions::Exclusion;
use crate::model::spec::{CRATE_MANIFEST, Language, is_rust_source};
use crate::support::{files, suggest};
use glob::{MatchOptions, Pattern};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub(super) const MAX_SOURCES: usize = 4096;
/// Bounds the search itself: links can multiply a small tree without forming a loop.
const MAX_VISITS: usize = 200_000;

pub(super) const GLOB_OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// The searches of one gpu.toml.
pub(super) struct Sources<'r> {
    pub root: &'r Path,
    /// The folders in which a new file would be found.
    pub folders: Vec<PathBuf>,
    /// The kernel files that were passed over.
    pub excluded: BTreeSet<PathBuf>,
    /// Whether a crate may be missing. cargo leaves it out of a package, whose prebuilt kernels then serve.
    pub has_prebuilt: bool,
    visits: usize,
}

impl<'r> Sources<'r> {
    pub fn new(root: &'r Path) -> Self {
        Self {
            root,
            folders: Vec::new(),
            excluded: BTreeSet::new(),
            has_prebuilt: false,
            visits: 0,
        }
    }

    /// The kernel files of a file, a folder or a glob, sorted.
    pub fn find(
        &mut self,
        entry: &Path,
        span: &Span,
        exclude: &[Exclusion],
    ) -> Result<Vec<PathBuf>, Problem> {
        let root = self.root;
        let entry = files::tidy(entry, root);
        let is_excluded = |path: &Path| exclude.iter().any(|it| it.covers(path));
        let found = if root.join(&entry).is_dir() {
            self.search(&entry, None, span, &is_excluded)?
        } else if root.join(&entry).exists() || !is_glob(&entry) {
            if !(self.has_prebuilt && entry.ends_with(CRATE_MANIFEST)) {
                check_file(root, &entry, span)?;
            }
            BTreeSet::from([entry])
        } else {
            let pattern = glob(&entry, span)?;
            let folder = entry.ancestors().find(|part| !is_glob(part));
            let folder = files::tidy(folder.unwrap_or(root), root);
            if !root.join(&folder).is_dir() {
                return Err(missing("folder", root, &folder, span));
            }
            self.search(&folder, Some(&pattern), span, &is_excluded)?
        };
        let (excluded, found): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| is_excluded(it));
        self.excluded.extend(excluded);
        let is_unprintable =
            |path: &&PathBuf| path.to_str().is_none_or(|it| it.contains(char::is_control));
        if let Some(path) = found.iter().find(is_unprintable) {
            let message = format!("the name of {path:?} is not printable UTF-8");
            return Err(Problem::new(span, message).help("rename the file"));
        }
        if found.len() > MAX_SOURCES {
            return Err(too_many(span));
        }
        Ok(found)
    }

    fn search(
        &mut self,
        folder: &Path,
        pattern: Option<&Pattern>,
        span: &Span,
        is_excluded: &dyn Fn(&Path) -> bool,
    ) -> Result<BTreeSet<PathBuf>, Problem> {
        let root = self.root;
        let bounded = pattern
            .map(Pattern::as_str)
            .filter(|pattern| !pattern.contains("**"));
        let depth = bounded.map_or(usize::MAX, |pattern| {
            files::tidy(Path::new(pattern), folder).iter().count()
        });
        // A folder may hold Rust that is not for a device, so only an entry that says so finds any.
        let wants_rust = pattern.is_some_and(|it| is_rust_source(Path::new(it.as_str())));
        let walk = WalkDir::new(root.join(folder))
            .follow_links(true)
            .max_depth(depth);
        let mut found = BTreeSet::new();
        for entry in walk
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry))
        {
            self.visits += 1;
            if self.visits > MAX_VISITS {
                let message = format!(
                    "the search for sources passed its limit of {MAX_VISITS} files and folders"
                );
                return Err(Problem::new(span, message)
                    .help("name a folder that holds little besides kernels"));
            }
            let entry = match entry {
                Ok(entry) => entry,
                Err(error)
                    if error
                        .path()
                        .is_some_and(|it| is_excluded(&files::tidy(it, root))) =>
                {
                    continue;
                }
                Err(error) => match walk_problem(&error, root, span) {
                    Some(problem) => return Err(problem),
                    None => continue,
                },
            };
            let is_source = match wants_rust {
                true => is_rust_source(entry.path()),
                false => language(entry.path()).is_some(),
            };
            if !entry.file_type().is_file() || !is_source {
                continue;
            }
            let path = files::tidy(entry.path(), root);
            if pattern.is_none_or(|pattern| pattern.matches_path_with(&path, GLOB_OPTIONS)) {
                found.insert(path);
            }
        }
        self.folders.push(folder.to_owned());
        if found.is_empty() {
            let problem = Problem::new(span, "no .cu or .hip file is here");
            let is_rust = |name: &String| is_rust_source(Path::new(name));
            return Err(
                match files::names_in(&root.join(folder))
                    .iter()
                    .find(|it| is_rust(it))
                {
                    _ if wants_rust => Problem::new(span, "no file matches this"),
                    Some(name) => problem.help(format!(
                        "Rust counts only where an entry names it, as `{}` does",
                        files::portable(&files::tidy(&folder.join(name), root))
                    )),
                    None => problem,
                },
            );
        }
        Ok(found)
    }
}

pub(super) fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

pub(super) fn glob(entry: &Path, span: &Span) -> Result<Pattern, Problem> {
    Pattern::new(&files::portable(entry))
        .map_err(|error| Problem::new(span, format!("this glob is not valid: {}", error.msg)))
}

pub(super) fn too_many(span: &Span) -> Problem {
    Problem::new(
        span,
        format!("there are more sources than the limit of {MAX_SOURCES}"),
    )
    .help("split the kernels between several crates")
}

/// Editors and archivers leave hidden files such as `._blur.cu`, and cargo tags its own folder.
fn is_skipped(entry: &DirEntry) -> bool {
    is_hidden(entry.path())
        || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// `None` for a broken link that could not have been a source.
fn walk_problem(error: &walkdir::Error, root: &Path, span: &Span) -> Option<Problem> {
    let path = error.path().unwrap_or(root);
    let name = files::portable(&files::tidy(path, root));
    let message = match error.io_error() {
        _ if is_hidden(path) => return None,
        Some(cause) if cause.kind() == std::io::ErrorKind::NotFound && language(path).is_none() => {
            return None;
        }
        Some(cause) => format!("cannot read `{name}`: {cause}"),
        None => format!("the symbolic link `{name}` forms a loop"),
    };
    Some(Problem::new(span, message).help("remove it, or name the sources more narrowly"))
}

pub(super) fn language(path: &Path) -> Option<Language> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "cu" => Some(Language::Cuda),
        "hip" => Some(Language::Hip),
        _ => None,
    }
}

/// Checks a file that is named outright.
fn check_file(root: &Path, path: &Path, span: &Span) -> Result<(), Problem> {
    if !root.join(path).is_file() {
        return Err(missing("file", root, path, span));
    }
    if language(path).is_some() || is_rust_source(path) {
        return Ok(());
    }
    let message = format!(
        "`{}` is not a .cu, .hip or .rs file, or a Cargo.toml",
        files::portable(path)
    );
    let help = "headers need no entry; to compile another kind of file, include it from a .cu file";
    Err(Problem::new(span, message).help(help))
}

/// Says that `path` is not a `kind` of thing, and suggests the nearest name that exists.
pub(super) fn missing(kind: &str, root: &Path, path: &Path, span: &Span) -> Problem {
    let name = files::portable(path);
    let message = match std::fs::metadata(root.join(path)) {
        Ok(_) => return Problem::new(span, format!("`{name}` is not a {kind}")),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            format!("`{name}` does not exist")
        }
        Err(cause) => format!("cannot read `{name}`: {cause}"),
    };
    let mended = mended(root, path);
    Problem::new(span, message).help(if root.join(&mended).exists() {
        format!("did you mean `{}`?", files::portable(&mended))
    } else {
        format!(
            "paths start from the folder of gpu.toml, {}",
            root.display()
        )
    })
}

/// `path`, with the nearest name that exists in place of each that does not.
pub(super) fn mended(root: &Path, path: &Path) -> PathBuf {
    let mut mended = PathBuf::new();
    for part in path {
        let siblings = files::names_in(&root.join(&mended));
        let nearest =
            suggest::closest(&part.to_string_lossy(), siblings.iter().map(String::as_str));
        let exists = root.join(&mended).join(part).exists();
        mended.push(
            nearest
                .filter(|_| !exists)
                .map_or(part, |name| name.as_ref()),
        );
    }
    mended
}
