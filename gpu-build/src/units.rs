//! Decides which units a build needs, and gets each from the cache or the compiler.

use crate::cache::Cache;
use crate::compile::{Compiler, Failure, Settings, Stage, Unit};
use crate::digest::{Digest, Fields};
use crate::dump::Dumps;
use crate::error::{Error, Result};
use crate::inputs::{Inputs, Survey};
use crate::manifest::Manifest;
use crate::output::Output;
use crate::progress::{Event, Log};
use crate::record::{Decoder, Record};
use crate::sight::Sight;
use crate::spec::{Math, ModuleSpec};
use crate::target::Target;
use crate::toolchain::Installation;
use crate::{depfile, diagnostics, headers, jobs, record};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A module as one target sees it.
pub(crate) struct Built {
    pub target: Target,
    pub record: Record,
    pub survey: Arc<Survey>,
}

/// A module's units.
pub(crate) struct BuiltModule<'a> {
    pub spec: &'a ModuleSpec,
    /// Those with images come first, in order of target.
    pub units: Vec<Built>,
}

impl BuiltModule<'_> {
    /// The unit for `target`, or else one that must declare the same things.
    pub fn unit_for(&self, target: &Target) -> Option<&Built> {
        let exact = self.units.iter().find(|unit| unit.target == *target);
        exact.or_else(|| {
            let sight = self.sight();
            self.units
                .iter()
                .find(|unit| sight.confuses(self.spec, &unit.target, target))
        })
    }

    fn sight(&self) -> Sight {
        let mut sight = Sight::of_options(self.spec);
        self.units
            .iter()
            .for_each(|unit| sight |= unit.survey.sight);
        sight
    }

    /// As few of `targets` as it takes to learn what all of them declare.
    fn unexplored<'t>(&self, targets: &'t [Target]) -> Vec<&'t Target> {
        let sight = self.sight();
        let mut needed: Vec<&Target> = Vec::new();
        for target in targets {
            let mut known = self
                .units
                .iter()
                .map(|unit| &unit.target)
                .chain(needed.iter().copied());
            if !known.any(|other| sight.confuses(self.spec, other, target)) {
                needed.push(target);
            }
        }
        needed
    }
}

struct Job<'a> {
    /// An index into the manifest's modules.
    module: usize,
    target: &'a Target,
    interface_only: bool,
}

/// Everything that making a unit involves.
pub(crate) struct Workshop<'a> {
    pub package: &'a str,
    pub manifest: &'a Manifest,
    pub settings: &'a Settings,
    pub installation: &'a Installation,
    pub compiler: &'a Compiler,
    pub cache: &'a Cache,
    pub inputs: &'a Inputs,
    pub output: &'a Output,
    pub dumps: &'a Dumps,
    pub log: Log,
    pub decoder: Decoder,
}

impl<'a> Workshop<'a> {
    /// Makes images for `selected`, and learns the interface of gpu.toml's other targets.
    pub fn build(&self, selected: &[Target]) -> Result<Vec<BuiltModule<'a>>> {
        let specs = &self.manifest.modules;
        let mut modules: Vec<_> = specs
            .iter()
            .map(|spec| BuiltModule {
                spec,
                units: Vec::new(),
            })
            .collect();

        // With the largest files first, no core idles long at the end.
        let mut by_size = Vec::from_iter(0..specs.len());
        by_size.sort_by_cached_key(|&index| {
            let file = self.manifest.root.join(&specs[index].source).metadata();
            std::cmp::Reverse(file.map_or(0, |file| file.len()))
        });
        let for_target = |target| {
            by_size.iter().map(move |&module| Job {
                module,
                target,
                interface_only: false,
            })
        };
        let mut jobs: Vec<Job> = selected.iter().flat_map(for_target).collect();

        // Another target may include another header, which can tell yet more targets apart.
        while !jobs.is_empty() {
            for (module, unit) in self.run(&jobs)? {
                modules[module].units.push(unit);
            }
            jobs.clear();
            for (module, built) in modules.iter().enumerate() {
                let targets = built.unexplored(&self.manifest.targets).into_iter();
                jobs.extend(targets.map(|target| Job {
                    module,
                    target,
                    interface_only: true,
                }));
            }
        }
        Ok(modules)
    }

    fn run(&self, jobs: &[Job<'_>]) -> Result<Vec<(usize, Built)>> {
        self.log.record(&Event::Planned(jobs.len() as u64));
        let mut shared = BTreeMap::new();
        for job in jobs {
            let math = self.manifest.modules[job.module].math;
            let key = (job.target, math == Math::Vendor);
            shared
                .entry(key)
                .or_insert_with(|| self.target_recipe(job.target, math));
        }

        // After an error, every module still gets its first target, so one build shows each
        // file's mistakes. A failing tool would fail for all, so that ends the build at once.
        let (has_errors, is_broken) = (AtomicBool::new(false), AtomicBool::new(false));
        let results = jobs::run(jobs, |job| {
            let is_first_target = jobs.first().is_some_and(|first| first.target == job.target);
            if is_broken.load(Ordering::Relaxed)
                || has_errors.load(Ordering::Relaxed) && !is_first_target
            {
                return None;
            }
            let math = self.manifest.modules[job.module].math;
            let result = self.make(job, shared[&(job.target, math == Math::Vendor)]);
            match &result {
                Ok(_) => {}
                Err(Failure::Diagnostics(_)) => has_errors.store(true, Ordering::Relaxed),
                Err(Failure::Tool(_)) => is_broken.store(true, Ordering::Relaxed),
            }
            Some(result)
        });

        let mut built = Vec::new();
        let mut failures = BTreeMap::new();
        for (job, result) in jobs.iter().zip(results) {
            match result {
                Some(Ok(unit)) => built.push((job.module, unit)),
                Some(Err(failure)) => {
                    _ = failures.entry(job.module).or_insert((job.target, failure))
                }
                None => {}
            }
        }
        let failures = failures
            .into_iter()
            .map(|(module, (target, failure))| (&self.manifest.modules[module], target, failure));
        Error::check(diagnostics::errors(failures))?;
        Ok(built)
    }

    /// The part of a recipe that all modules share.
    pub fn target_recipe(&self, target: &Target, math: Math) -> Digest {
        let is_linked = matches!(target, Target::Cpu | Target::Sim);
        Fields::default()
            .add(env!("CARGO_PKG_VERSION"))
            .add(env!("GPU_BUILD_SOURCE_HASH"))
            .add(headers::prelude_digest())
            .add(self.installation.identity(target, math))
            .add(target.to_string())
            .add(&self.settings.triple)
            .add(if is_linked {
                &self.settings.namespace
            } else {
                ""
            })
            .digest()
    }

    fn make(&self, job: &Job<'_>, target_recipe: Digest) -> Result<Built, Failure> {
        let module = &self.manifest.modules[job.module];
        let name = format!("{}/{} {}", self.package, module.name, job.target);
        let no_stages = BTreeSet::new();
        let stages = self
            .dumps
            .stages(module)
            .filter(|_| !job.interface_only)
            .unwrap_or(&no_stages);
        let source = self
            .inputs
            .digest(&module.source)
            .ok_or_else(|| vanished(module))?;
        let options = format!("{:?}", module.as_compiled(&self.settings.places));
        let recipe = |interface_only: bool, stages: &BTreeSet<Stage>| {
            let kind = format!("{interface_only} {stages:?}");
            Fields::default()
                .add(target_recipe)
                .add(&options)
                .add(source)
                .add(kind)
                .digest()
        };
        let wanted = recipe(job.interface_only, stages);
        // A whole unit serves where only its interface is wanted.
        let recipes = [
            Some(wanted),
            job.interface_only.then(|| recipe(false, stages)),
        ];

        let cached = || {
            recipes.iter().flatten().find_map(|&recipe| {
                let (bytes, survey) = self.cache.find(recipe, module, self.inputs)?;
                let built = self.unpack(job, &bytes, survey).transpose()?;
                self.log.record(&Event::Cached(name.clone()));
                Some(built)
            })
        };
        if let Some(built) = cached() {
            return built;
        }
        let _claim = self.cache.claim(wanted, self.settings.time_limit);
        if let Some(built) = cached() {
            return built;
        }

        self.log.record(&Event::Compiling(name.clone()));
        let unit = Unit {
            module,
            target: job.target,
            interface_only: job.interface_only,
            dumps: stages,
        };
        let compiled = self.compiler.compile(unit);
        self.log.record(&Event::Compiled(name));
        let compiled = compiled?;
        let list = self.inputs.list(depfile::prerequisites(&compiled.depfile));
        let survey = self
            .inputs
            .survey(module, &list)
            .ok_or_else(|| vanished(module))?;
        let bytes =
            record::encode(module, compiled).map_err(|cause| Failure::Tool(cause.to_string()))?;
        if !self.inputs.edited_meanwhile(&survey) {
            self.cache.insert(wanted, &survey, &bytes);
        }
        self.unpack(job, &bytes, survey)?
            .ok_or_else(|| Failure::Tool("a compiled unit cannot be read back".into()))
    }

    /// Writes a unit's files at once, so that the memory in use does not grow with the project.
    fn unpack(
        &self,
        job: &Job<'_>,
        bytes: &[u8],
        survey: Arc<Survey>,
    ) -> Result<Option<Built>, Failure> {
        let module = &self.manifest.modules[job.module];
        let Some((mut record, attachments)) = self.decoder.decode(module, bytes) else {
            return Ok(None);
        };
        if job.interface_only {
            record.images.clear();
        } else {
            let mut files = attachments.files.iter();
            let mut dumps = attachments.dumps.iter();
            files
                .try_for_each(|(name, bytes)| self.output.write(name, bytes))
                .and_then(|()| {
                    dumps.try_for_each(|dump| self.dumps.write(module, job.target, dump))
                })
                .map_err(|error| {
                    Failure::Tool(error.to_string().trim_start_matches("error: ").into())
                })?;
        }
        Ok(Some(Built {
            target: job.target.clone(),
            record,
            survey,
        }))
    }
}

fn vanished(module: &ModuleSpec) -> Failure {
    Failure::Tool(format!(
        "cannot read {}, or a file that it includes",
        module.source.display()
    ))
}
