//! Writes the intermediate forms that `GPU_BUILD_DUMP` asks for.

#[cfg(feature = "compiler")]
use crate::cache::record::DumpText;
use crate::model::spec::ModuleSpec;
use crate::model::target::Target;
use crate::model::unit::Stage;
use crate::support::cargo::{self, Directives, Package};
use crate::support::error::{Error, Result};
use crate::support::{files, suggest};
use std::collections::BTreeSet;
use std::path::PathBuf;

const STAGES: [(&str, Stage); 5] = [
    ("source", Stage::Source),
    ("ast", Stage::Ast),
    ("cfg", Stage::Cfg),
    ("llvm", Stage::Llvm),
    ("asm", Stage::Asm),
];

#[derive(Default)]
pub(crate) struct Dumps {
    stages: BTreeSet<Stage>,
    /// Empty for all of them.
    modules: Vec<String>,
    folder: PathBuf,
}

impl Dumps {
    pub fn from_environment(package: &Package, cargo: &mut Directives) -> Result<Self> {
        let mut stages = BTreeSet::new();
        let request = cargo
            .variable("GPU_BUILD_DUMP")
            .unwrap_or_default()
            .to_lowercase();
        for word in request.split([',', ' ']).filter(|word| !word.is_empty()) {
            let mut named = STAGES
                .iter()
                .filter(|(name, _)| word == *name || word == "all")
                .peekable();
            if named.peek().is_none() {
                let names = [&STAGES.map(|(name, _)| name)[..], &["all"]].concat();
                return Err(Error::new(format_args!(
                    "GPU_BUILD_DUMP names an unknown stage, `{word}`"
                ))
                .help(suggest::advice(word, &names, "stages")));
            }
            stages.extend(named.map(|(_, stage)| stage));
        }
        if stages.is_empty() {
            return Ok(Self::default());
        }
        let modules = cargo.variable("GPU_BUILD_DUMP_MODULES").unwrap_or_default();
        let modules = modules
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect();
        let folder = match cargo.variable("GPU_BUILD_DUMP_DIR") {
            Some(folder) => cargo::path_from_shell(&folder),
            None => package.shared_dir().join(&package.name).join("dump"),
        };
        Ok(Self {
            stages,
            modules,
            folder,
        })
    }

    pub fn are_wanted(&self) -> bool {
        !self.stages.is_empty()
    }

    /// The stages to keep of `module`, if any.
    pub fn stages(&self, module: &ModuleSpec) -> Option<&BTreeSet<Stage>> {
        let chosen = self.modules.is_empty() || self.modules.contains(&module.name);
        Some(&self.stages).filter(|stages| chosen && !stages.is_empty())
    }

    /// Removes earlier dumps of `modules`, and says where the new ones go.
    pub fn prepare(&self, modules: &[ModuleSpec], cargo: &mut Directives) {
        if !modules.iter().any(|module| self.stages(module).is_some()) {
            return;
        }
        let ours: BTreeSet<&str> = modules.iter().map(|module| module.name.as_str()).collect();
        for name in files::names_in(&self.folder) {
            if let [_extension, stage, target, module] =
                name.rsplitn(4, '.').collect::<Vec<_>>()[..]
                && STAGES.iter().any(|(known, _)| *known == stage)
                && Target::parse(target).is_some()
                && ours.contains(module)
            {
                let _ = std::fs::remove_file(self.folder.join(&name));
            }
        }
        cargo.warn(format_args!(
            "kernel dumps are in {}",
            self.folder.display()
        ));
    }

    #[cfg(feature = "compiler")]
    pub fn write(&self, module: &ModuleSpec, target: &Target, dump: &DumpText<'_>) -> Result<()> {
        let stage = STAGES
            .iter()
            .find(|(_, stage)| *stage == dump.stage)
            .map_or("", |(name, _)| name);
        let name = format!("{}.{target}.{stage}.{}", module.name, dump.extension);
        files::update(&self.folder.join(name), dump.text)
    }
}
