//! Chooses the targets that a build makes images for.

use super::native_gpus;
use crate::manifest::Manifest;
use crate::model::spec::ModuleSpec;
use crate::model::target::{Target, Vendor};
use crate::support::cargo::{Directives, Package};
use crate::support::error::{Error, Result};
use crate::support::suggest;
use std::collections::BTreeSet;

/// The targets that get images.
pub(crate) enum Selection {
    /// The crate's, which a module's own replace.
    Configured(Vec<Target>),
    /// Those of `GPU_BUILD_TARGETS` or a profile. A module with its own gets the ones that serve these.
    Requested(Vec<Target>),
}

impl Selection {
    /// All that gpu.toml asks for.
    pub fn whole(manifest: &Manifest) -> Self {
        Self::Configured(manifest.targets.clone())
    }

    /// Those of `GPU_BUILD_TARGETS`, or else of the cargo profile's table, or else all.
    pub fn from_environment(
        manifest: &Manifest,
        package: &Package,
        cargo: &mut Directives,
    ) -> Result<Self> {
        let request = cargo.variable("GPU_BUILD_TARGETS").unwrap_or_default();
        let mut words = Vec::from_iter(Target::words(&request));
        let only_adds_sim = words
            .iter()
            .all(|word| Target::parse(word) == Some(Target::Sim));
        if only_adds_sim {
            let profile = package
                .profiles()
                .into_iter()
                .find_map(|name| manifest.profiles.get(&name));
            words.extend(profile.into_iter().flat_map(|list| Target::words(list)));
        }
        let (mut targets, mut wants_all) = (BTreeSet::new(), false);
        for word in words {
            if word.eq_ignore_ascii_case("all") {
                wants_all = true;
            } else if word.eq_ignore_ascii_case("native") {
                let gpus = native_gpus::gpus(&known_architectures(manifest), cargo);
                if gpus.is_empty() && !only_adds_sim {
                    cargo.warn("GPU_BUILD_TARGETS=native found no GPU, so the kernels are built for the CPU alone");
                }
                targets.extend(gpus.into_iter().chain([Target::Cpu]));
            } else {
                targets.insert(Target::parse(word).ok_or_else(|| unknown(word))?);
            }
        }
        // `sim` by itself adds the simulator to the usual targets.
        if wants_all || targets.iter().all(|target| *target == Target::Sim) {
            targets.extend(manifest.targets.iter().cloned());
            return Ok(Self::Configured(Vec::from_iter(targets)));
        }
        Ok(Self::Requested(Vec::from_iter(targets)))
    }

    /// Sorted. A request may leave a module with none.
    pub fn of(&self, module: &ModuleSpec) -> Vec<Target> {
        match self {
            Self::Configured(shared) => module.targets.applied_to(shared),
            Self::Requested(devices) => module.targets.serving(devices),
        }
    }

    /// Those of any module, sorted.
    pub fn of_any(&self, manifest: &Manifest) -> BTreeSet<Target> {
        manifest.modules.iter().flat_map(|it| self.of(it)).collect()
    }
}

/// Those that gpu.toml names anywhere, with `sm_120` for `sm_120a`: a card is known by its number.
fn known_architectures(manifest: &Manifest) -> Vec<Target> {
    let own = manifest.modules.iter().flat_map(|it| it.targets.0.values());
    let numbers = own.flatten().filter_map(|it| Some(it.cuda_arch()? / 10));
    let own = numbers.filter_map(|number| Vendor::Nvidia.parse(&number.to_string()));
    manifest.targets.iter().cloned().chain(own).collect()
}

fn unknown(word: &str) -> Error {
    let error = Error::new(format_args!(
        "GPU_BUILD_TARGETS names an unknown target, `{word}`"
    ))
    .note(Vendor::Nvidia.valid_architectures())
    .note(Vendor::Amd.valid_architectures())
    .note("the other targets are cpu, sim, native and all");
    match suggest::closest(word, Target::request_words()) {
        Some(nearest) => error.help(format_args!("did you mean `{nearest}`?")),
        None => error,
    }
}
