//! Precompiles the header that every module starts with, once for each set of options.
//!
//! That takes longer than compiling most kernel files, so the cache keeps the result.

use super::diagnostics::Diagnostics;
use super::tool::Tools;
use super::{Failure, Unit, arguments};
use crate::cache::Cache;
use crate::depfile;
use crate::digest::{Digest, Fields};
use crate::inputs::{InputList, Inputs, Memo};
use crate::sight::Sight;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) const HEADER: &str = "gpu/detail/prelude.h";
/// The main file of a precompiled header, which depfiles then list.
pub(crate) const EMPTY_FILE: &str = "/dev/null";
/// The cache compares the headers' contents, so clang need not mind their dates.
pub(super) const MAKE: &str =
    "-S -Xclang -emit-pch -fpch-instantiate-templates -Xclang -fno-pch-timestamp";
const DEPFILE: &str = "prelude.d";

type Slot = Arc<Mutex<Option<Arc<Prelude>>>>;

/// One precompiled header.
pub(super) struct Prelude {
    pub path: PathBuf,
    files: InputList,
}

/// The precompiled headers of one build.
pub(crate) struct Preludes {
    /// Holds this build's copies, which no other build can evict.
    folder: PathBuf,
    cache: Arc<Cache>,
    inputs: Arc<Inputs>,
    /// Only the clang that made such a file can read it.
    clang: Digest,
    /// One lock for each file, so that different ones are made side by side.
    made: Memo<Digest, Slot>,
}

impl Preludes {
    pub fn new(folder: &Path, cache: &Arc<Cache>, inputs: &Arc<Inputs>, clang: Digest) -> Self {
        Self {
            folder: folder.to_owned(),
            cache: Arc::clone(cache),
            inputs: Arc::clone(inputs),
            clang,
            made: Memo::default(),
        }
    }

    /// The file for this unit, made if need be.
    pub(super) fn get(&self, tools: &Tools<'_>, unit: Unit<'_>) -> Result<Arc<Prelude>, Failure> {
        let mut arguments = arguments::common(tools.settings, unit.module, unit.target);
        arguments.extend(MAKE.split(' ').map(String::from));
        arguments.extend(arguments::include_prelude());
        arguments.push(EMPTY_FILE.into());
        // The file names the headers by their paths: ours are among the arguments, and clang's
        // are found from its own.
        let clang = tools
            .settings
            .toolchain
            .clang
            .as_os_str()
            .as_encoded_bytes();
        let recipe = Fields::default()
            .add(self.clang)
            .add(clang)
            .add(arguments.join("\0"))
            .digest();

        let slot = self.made.get(recipe, Arc::default);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(prelude) = &*slot {
            return Ok(Arc::clone(prelude));
        }
        let path = self.folder.join(format!("{recipe}.pch"));
        let _claim = self.cache.claim(recipe, tools.settings.time_limit);
        let files = match self.cache.find(recipe, unit.module, &self.inputs) {
            Some((bytes, survey)) => {
                crate::files::write_atomically(&path, &bytes)
                    .map_err(|error| Failure::io("write", &path, &error))?;
                survey.list.clone()
            }
            None => {
                precompile(tools, arguments, &path)?;
                let list = self.list(&String::from_utf8_lossy(&tools.read(DEPFILE)?));
                if let (Some(survey), Ok(bytes)) =
                    (self.inputs.survey(unit.module, &list), std::fs::read(&path))
                {
                    self.cache.insert(recipe, &survey, &bytes);
                }
                list
            }
        };
        Ok(Arc::clone(slot.insert(Arc::new(Prelude { path, files }))))
    }

    /// What the files of a depfile can tell of the target, leaving out the prelude's.
    pub(super) fn sight_beyond(&self, prelude: &Prelude, depfile: &str) -> Option<Sight> {
        let known: HashSet<&str> = prelude.files.0.lines().collect();
        let list = self.list(depfile);
        self.inputs
            .sight(list.0.lines().filter(|name| !known.contains(name)))
    }

    fn list(&self, depfile: &str) -> InputList {
        self.inputs.list(depfile::prerequisites(depfile))
    }
}

fn precompile(tools: &Tools<'_>, mut arguments: Vec<String>, path: &Path) -> Result<(), Failure> {
    arguments.extend(["-o".into(), path.display().to_string()]);
    arguments.extend(arguments::track(&tools.scratch.join(DEPFILE)));
    let outcome = tools.clang(&arguments, &[])?;
    if outcome.succeeded {
        return Ok(());
    }
    let errors = Diagnostics::parse(&outcome.messages).errors.join("\n");
    let hint = if errors.contains("' file not found") {
        "\nclang needs the C and C++ standard headers: on Debian or Ubuntu, install g++."
    } else {
        ""
    };
    Err(Failure::Tool(format!(
        "clang cannot compile the device headers:\n{errors}{hint}"
    )))
}

pub(super) fn use_arguments(prelude: &Path) -> [String; 4] {
    [
        "-Xclang",
        "-include-pch",
        "-Xclang",
        &prelude.display().to_string(),
    ]
    .map(String::from)
}
