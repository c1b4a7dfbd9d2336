//! Runs the IR fixtures in `gpu-build/fixtures/`, whose README describes them.
//!
//! Each folder of passes has a `fixtures.rs` with one [`Folder`].

mod case;
mod script;

pub(crate) use case::Case;

use crate::llvm::Context;
use crate::model::paths::ProjectPaths;
use crate::support::cargo::{self, Directives};
use crate::toolchain::run::Tools;
use crate::toolchain::{Installation, Settings};
use script::Script;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use walkdir::WalkDir;

pub(crate) const NVPTX: &str = r#"target triple = "nvptx64-nvidia-cuda" target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64""#;
pub(crate) const AMDGCN: &str = r#"target triple = "amdgcn-amd-amdhsa" target datalayout = "e-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1""#;

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let installation = Installation::find(false, None, &mut Directives::default());
    Settings {
        toolchain: installation.unwrap_or_else(|error| panic!("{error}")).tools,
        paths: ProjectPaths::new(root, root),
        headers: root.join("include"),
        triple: env!("GPU_BUILD_HOST").into(),
        namespace: "fixtures".into(),
        rust: None,
        time_limit: Duration::from_secs(300),
    }
});

/// A name for `run:` lines, and what it runs.
pub(crate) type Pass = (&'static str, fn(&Case<'_>));

pub(crate) struct Folder {
    /// Below `src/`, and below `fixtures/`.
    pub path: &'static str,
    /// The triple and data layout that its fixtures get.
    pub target: &'static str,
    pub passes: &'static [Pass],
    /// The files that need no fixture, without their `.rs`.
    pub not_passes: &'static [&'static str],
}

impl Folder {
    /// Runs every case, and then reports all that failed.
    pub fn run(&self) {
        let only = cargo::setting("FIXTURES").unwrap_or_default();
        let mut failures = Vec::new();
        for (name, path) in self.files("fixtures", "ll") {
            if name.contains(&only) {
                let place = |it| format!("fixtures/{}/{name}.ll:{it}", self.path);
                failures.extend(self.run_file(&path).into_iter().map(place));
            }
        }
        assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
    }

    /// Fails unless each pass's file, and each line of the table, has a case on each side.
    pub fn require_both_sides(&self) {
        let (mut files, mut runs) = (Vec::new(), Vec::new());
        for (name, path) in self.files("fixtures", "ll") {
            let scripts = Script::all(&fs::read_to_string(path).unwrap()).unwrap_or_default();
            if scripts.iter().any(|script| script.is_outside) {
                files.extend(name.split('.').next().map(String::from));
                runs.extend(scripts[0].run.split(' ').next().map(String::from));
            }
        }
        let mut sources = Vec::from_iter(self.files("src", "rs").map(|(name, _)| name));
        sources.retain(|name| !matches!(&**name, "mod" | "fixtures"));
        let mut faults = Vec::new();
        for name in self.not_passes {
            if !sources.iter().any(|source| source == name) {
                faults.push(format!("`not_passes` has {name}, which is no file"));
            }
        }
        for name in sources {
            if !files.contains(&name) && !self.not_passes.contains(&&*name) {
                faults.push(format!(
                    "{name}.rs has no {name}.ll with an `outside:` case"
                ));
            }
        }
        for (name, _) in self.passes {
            if !runs.iter().any(|run| run == name) {
                faults.push(format!("no fixture with an `outside:` case runs {name}"));
            }
        }
        let (path, faults) = (self.path, faults.join("\n"));
        assert!(
            faults.is_empty(),
            "see fixtures/README.md. In {path}:\n{faults}"
        );
    }

    /// Each with its name in the folder. A subfolder with a table of its own is left out.
    fn files(&self, tree: &str, extension: &str) -> impl Iterator<Item = (String, PathBuf)> {
        let in_tree = |tree| {
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(tree)
                .join(self.path)
        };
        let (folder, source) = (in_tree(tree), in_tree("src"));
        let entries = WalkDir::new(&folder).sort_by_file_name().into_iter();
        entries.filter_map(move |entry| {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&folder).ok()?.with_extension("");
            let has_table = |it: &Path| it != "" && source.join(it).join("fixtures.rs").exists();
            let is_own = path.extension()? == extension && !name.ancestors().any(has_table);
            is_own.then(|| (name.display().to_string(), path))
        })
    }

    /// Each failure starts with its line's number.
    fn run_file(&self, path: &Path) -> Vec<String> {
        let scripts = match Script::all(&fs::read_to_string(path).unwrap()) {
            Ok(scripts) => scripts,
            Err(cause) => return vec![cause],
        };
        let failure = |script: &Script| {
            let result = panic::catch_unwind(AssertUnwindSafe(|| self.run_case(script)));
            let cause = result.unwrap_or(Err("it panicked".into())).err()?;
            Some(format!("{}: {cause}", script.line))
        };
        scripts.iter().filter_map(failure).collect()
    }

    fn run_case(&self, script: &Script) -> Result<(), String> {
        let name = script.run.split(' ').next().unwrap_or_default();
        let found = self.passes.iter().find(|pass| pass.0 == name);
        let (_, pass) = found.ok_or(format!("the table has no `{name}` to run"))?;
        let context = Context::new(&SETTINGS.toolchain.libllvm)?;
        let module =
            context.parse(format!("{} {}", self.target, script.expanded_ir()).as_bytes())?;
        module.verify()?;
        let scratch = tempfile::tempdir().unwrap();
        let tools = Tools {
            settings: &SETTINGS,
            scratch: scratch.path(),
        };
        let case = Case::new(&module, &tools, &script.run);
        pass(&case);
        let outcome = case.finish()?;

        if !script.answers.is_empty() && outcome.answers != script.answers {
            let (given, wanted) = (&outcome.answers, &script.answers);
            return Err(format!("the answer is {given:?}, and should be {wanted:?}"));
        }
        if script.checks.is_empty() {
            return match outcome.after == outcome.before {
                true => Ok(()),
                false => Err(format!("the IR should stay, but is now\n{}", outcome.after)),
            };
        }
        let checks = script.checker()?;
        if checks.mismatch(&outcome.before)?.is_none() {
            return Err("the checks hold even before the pass".into());
        }
        checks.mismatch(&outcome.after)?.map_or(Ok(()), Err)
    }
}
