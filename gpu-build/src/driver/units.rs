//! Decides which units a build needs, and gets each from the cache or the compiler.

use super::plan::Plan;
use super::progress::{Event, Log};
use super::{identical_ptx, jobs, messages};
use crate::cache::Cache;
use crate::cache::inputs::Snapshot;
use crate::cache::record::{self, Decoder, Record};
use crate::front::clang::target_dependence::TargetDependence;
use crate::model::spec::ModuleSpec;
use crate::model::target::Target;
use crate::model::unit::Unit;
use crate::pipeline::Compiler;
use crate::support::error::{Error, Result};
use crate::support::failure::Failure;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A module as one target sees it.
pub(crate) struct Built {
    pub target: Target,
    pub record: Record,
    pub snapshot: Arc<Snapshot>,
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
            let dependence = self.dependence();
            self.units
                .iter()
                .find(|unit| dependence.confuses(self.spec, &unit.target, target))
        })
    }

    fn dependence(&self) -> TargetDependence {
        let mut dependence = TargetDependence::of_options(self.spec);
        self.units
            .iter()
            .for_each(|unit| dependence |= unit.snapshot.dependence);
        dependence
    }

    /// As few of `targets` as it takes to learn what all of them declare.
    fn unexplored(&self, targets: Vec<Target>) -> Vec<Target> {
        let dependence = self.dependence();
        let mut needed: Vec<Target> = Vec::new();
        for target in targets {
            let mut known = self.units.iter().map(|unit| &unit.target).chain(&needed);
            if !known.any(|other| dependence.confuses(self.spec, other, &target)) {
                needed.push(target);
            }
        }
        needed
    }
}

struct Job {
    /// An index into the manifest's modules.
    module: usize,
    target: Target,
    is_first_target: bool,
    interface_only: bool,
}

impl Job {
    fn each(
        module: usize,
        targets: Vec<Target>,
        interface_only: bool,
    ) -> impl Iterator<Item = Self> {
        let job = move |(index, target)| Self {
            module,
            target,
            is_first_target: index == 0,
            interface_only,
        };
        targets.into_iter().enumerate().map(job)
    }
}

/// Gets the units of a plan.
pub(crate) struct UnitBuilder<'a> {
    plan: &'a Plan<'a>,
    compiler: &'a Compiler<'a>,
    cache: &'a Cache<'a>,
    log: Log,
    decoder: Decoder,
}

impl<'a> UnitBuilder<'a> {
    pub fn new(plan: &'a Plan<'a>, compiler: &'a Compiler<'a>, cache: &'a Cache<'a>) -> Self {
        Self {
            plan,
            compiler,
            cache,
            log: Log::open(),
            decoder: Decoder::default(),
        }
    }

    /// Makes images for the plan's targets, and learns the interface of gpu.toml's others.
    pub fn build(&self) -> Result<Vec<BuiltModule<'a>>> {
        let specs = &self.plan.manifest.modules;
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
            let root = &self.plan.manifest.root;
            let size = |source| root.join(source).metadata().map_or(0, |file| file.len());
            std::cmp::Reverse(specs[index].sources().map(size).sum::<u64>())
        });
        let mut jobs = Vec::new();
        for module in by_size {
            jobs.extend(Job::each(
                module,
                self.plan.targets.of(&specs[module]),
                false,
            ));
        }
        jobs.sort_by_key(|job| job.target.clone());

        // Another target may include another header, which can tell yet more targets apart.
        loop {
            for (module, unit) in self.run(&jobs)? {
                modules[module].units.push(unit);
            }
            jobs.clear();
            for (module, built) in modules.iter().enumerate() {
                let configured = built.spec.targets.applied_to(&self.plan.manifest.targets);
                jobs.extend(Job::each(module, built.unexplored(configured), true));
            }
            if jobs.is_empty() {
                (modules.iter_mut()).for_each(|it| identical_ptx::share(&mut it.units));
                return Ok(modules);
            }
        }
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<(usize, Built)>> {
        self.log.record(&Event::Planned(jobs.len() as u64));

        // After an error, every module still gets its first target, so one build shows each
        // file's mistakes. A failing tool would fail for all, so that ends the build at once.
        let (has_errors, is_broken) = (AtomicBool::new(false), AtomicBool::new(false));
        let results = jobs::run(jobs, |job| {
            if is_broken.load(Ordering::Relaxed)
                || has_errors.load(Ordering::Relaxed) && !job.is_first_target
            {
                return None;
            }
            let result = self.make(job);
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
                    _ = failures.entry(job.module).or_insert((&job.target, failure))
                }
                None => {}
            }
        }
        let failures = failures.into_iter().map(|(module, (target, failure))| {
            (&self.plan.manifest.modules[module], target, failure)
        });
        Error::check(messages::errors(failures))?;
        Ok(built)
    }

    fn make(&self, job: &Job) -> Result<Built, Failure> {
        let module = &self.plan.manifest.modules[job.module];
        let name = format!("{}/{} {}", self.plan.package.name, module.name, job.target);
        let no_stages = BTreeSet::new();
        let stages = self
            .plan
            .dumps
            .stages(module)
            .filter(|_| !job.interface_only)
            .unwrap_or(&no_stages);
        let sources = module.sources().map(|file| self.cache.inputs.digest(file));
        let sources: Vec<_> = sources
            .collect::<Option<_>>()
            .ok_or_else(|| vanished(module))?;
        let unit = Unit {
            module,
            target: &job.target,
            interface_only: job.interface_only,
            dumps: stages,
        };
        let wanted = self.cache.keys.unit(unit, &sources);
        let whole = Unit {
            interface_only: false,
            ..unit
        };
        // A whole unit serves where only its interface is wanted.
        let recipes = [
            Some(wanted),
            job.interface_only
                .then(|| self.cache.keys.unit(whole, &sources)),
        ];

        let cached = || {
            recipes.iter().flatten().find_map(|&recipe| {
                let (bytes, snapshot) = self.cache.find(recipe, module)?;
                let built = self.unpack(job, &bytes, snapshot).transpose()?;
                self.log.record(&Event::Cached(name.clone()));
                Some(built)
            })
        };
        if let Some(built) = cached() {
            return built;
        }
        let _claim = self.cache.claim(wanted);
        if let Some(built) = cached() {
            return built;
        }

        self.log.record(&Event::Compiling(name.clone()));
        let compiled = self.compiler.compile(unit);
        self.log.record(&Event::Compiled(name));
        let mut compiled = compiled?;
        let depfile = std::mem::take(&mut compiled.depfile);
        let bytes =
            record::encode(module, compiled).map_err(|cause| Failure::Tool(cause.to_string()))?;
        let snapshot = self
            .cache
            .insert(wanted, module, &depfile, &bytes)
            .ok_or_else(|| vanished(module))?;
        self.unpack(job, &bytes, snapshot)?
            .ok_or_else(|| Failure::Tool("a compiled unit cannot be read back".into()))
    }

    /// Writes a unit's files at once, so that the memory in use does not grow with the project.
    fn unpack(
        &self,
        job: &Job,
        bytes: &[u8],
        snapshot: Arc<Snapshot>,
    ) -> Result<Option<Built>, Failure> {
        let module = &self.plan.manifest.modules[job.module];
        let Some((mut record, attachments)) = self.decoder.decode(module, bytes) else {
            return Ok(None);
        };
        if job.interface_only {
            record.images.clear();
        } else {
            let mut files = attachments.files.iter();
            let mut dumps = attachments.dumps.iter();
            files
                .try_for_each(|(name, bytes)| self.plan.output.write(name, bytes))
                .and_then(|()| {
                    dumps.try_for_each(|dump| self.plan.dumps.write(module, &job.target, dump))
                })
                .map_err(|error| {
                    Failure::Tool(error.to_string().trim_start_matches("error: ").into())
                })?;
        }
        Ok(Some(Built {
            target: job.target.clone(),
            record,
            snapshot,
        }))
    }
}

fn vanished(module: &ModuleSpec) -> Failure {
    Failure::Tool(format!(
        "cannot read {}, or a file that it includes",
        module.source.display()
    ))
}
