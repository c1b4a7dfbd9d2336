//! Names for a project's files that are the same in every checkout and cargo profile.

use crate::support::files;
use std::path::{Path, PathBuf};

/// Stands for cargo's `OUT_DIR`, where a build script may generate headers.
pub(crate) const GENERATED: &str = "$OUT_DIR/";

/// Stands for a folder in which each environment variable is a file, among the inputs of Rust code.
pub(crate) const ENVIRONMENT: &str = "$ENV/";

/// Stands for the folder of our own headers, as in debug info and in `__FILE__`.
pub(crate) const HEADERS_ALIAS: &str = "<gpu-build>/";
/// The folder of clang's own headers that holds the device's `new` and `delete`.
pub(crate) const CLANG_WRAPPERS: &str = "/include/cuda_wrappers/";

/// The folders that names start from.
#[derive(Clone, Debug)]
pub(crate) struct ProjectPaths {
    /// The folder of gpu.toml.
    pub root: PathBuf,
    /// `OUT_DIR`, unless gpu.toml is itself in there.
    pub generated: Option<PathBuf>,
}

impl ProjectPaths {
    /// `root` has no symbolic links in it.
    pub fn new(root: &Path, out_dir: &Path) -> Self {
        let holds_root = out_dir
            .canonicalize()
            .is_ok_and(|out| root.starts_with(out));
        Self {
            root: root.to_owned(),
            generated: (!holds_root).then(|| out_dir.to_owned()),
        }
    }

    /// Absolute only for a file outside both folders.
    pub fn name(&self, path: &Path) -> String {
        let generated = self.generated.as_ref();
        match generated.and_then(|folder| path.strip_prefix(folder).ok()) {
            Some(rest) => format!("{GENERATED}{}", files::portable(rest)),
            None => files::portable(&files::tidy(path, &self.root)),
        }
    }

    /// Where the file of that name is in this build.
    pub fn locate(&self, name: &str) -> PathBuf {
        match name.strip_prefix(GENERATED).zip(self.generated.as_ref()) {
            Some((rest, folder)) => folder.join(rest),
            None => self.root.join(name),
        }
    }

    /// A compiler's message, with names in place of paths.
    pub fn in_message(&self, message: &str) -> String {
        let prefix = |folder: &Path| format!("{}/", folder.display());
        let message = match &self.generated {
            Some(folder) => &message.replace(&prefix(folder), GENERATED),
            None => message,
        };
        message.replace(&prefix(&self.root), "")
    }
}
