//! Gives their meaning to the CUDA attributes that clang lacks.
//!
//! The device headers spell each as an `annotate` attribute, which clang leaves in the IR with its
//! arguments evaluated.

use super::capabilities::Capabilities;
use crate::llvm::{Module, Value};
use crate::model::findings::{Findings, Omissions};
use crate::model::paths::ProjectPaths;
use crate::model::target::Target;
use crate::support::failure::Failure;
use gpu_descriptor::Cluster;

const MOST_CLUSTER_BLOCKS: u64 = 16;

/// The first LLVM whose back end knows a cluster's shape.
const LLVM_WITH_CLUSTERS: u32 = 20;

/// Marks a function whose `__launch_bounds__` may limit its clusters, on every NVIDIA architecture.
pub(crate) const BOUNDS_CLUSTERS: &str = "gpu-bounds-clusters";

/// What the keywords stand for under nvcc. Written out, they mean nothing to clang.
const SPELLED_OUT: [&str; 6] = [
    "block_size",
    "cluster_dims",
    "grid_constant",
    "local_maxnreg",
    "managed",
    "maxnreg",
];

/// One attribute of a function or a variable.
struct Annotation {
    global: Value,
    name: String,
    arguments: Vec<u64>,
    /// As `file:line`.
    location: String,
}

/// Adds to the warnings, and deletes the kernels whose attributes the target cannot honour.
pub(crate) fn apply(
    module: &Module<'_>,
    target: &Target,
    capabilities: &Capabilities,
    paths: &ProjectPaths,
    max_registers: Option<u32>,
    findings: &mut Findings,
) -> Result<Omissions, Failure> {
    let mut unlimited = kernels_without_bounds(module, findings);
    let warnings = &mut findings.warnings;
    refuse_ignored(warnings)?;
    let mut omissions = Omissions::default();
    for annotation in take_annotations(module, paths) {
        let (global, location) = (annotation.global, &annotation.location);
        match (&*annotation.name, &annotation.arguments[..]) {
            ("gpu.maxnreg", &[count]) if count == 0 || count > i32::MAX as u64 => {
                let error = format!("{location}: error: `__maxnreg__` needs a positive number");
                return Err(Failure::Diagnostics(vec![error]));
            }
            ("gpu.maxnreg", &[count]) if global.is_function() => {
                (capabilities.limit_registers)(module, global, count);
                unlimited.retain(|kernel| *kernel != global);
            }
            ("gpu.cluster_dims", [1] | [1, 1] | [1, 1, 1]) => {}
            ("gpu.cluster_dims", shape) => match cluster_of(target, shape) {
                Ok(cluster) => {
                    declare_cluster(module, global, cluster);
                    findings.clusters.insert(global.name(), cluster);
                }
                Err(missing) => {
                    let reason = format!("`__cluster_dims__` at {location} needs {missing}");
                    omissions.0.insert(global.name(), reason);
                }
            },
            ("gpu.cluster_bound", _) if global.is_function() => {
                global.add_setting(BOUNDS_CLUSTERS, "");
            }
            ("gpu.managed", _) => {
                (capabilities.mark_managed)(module, global);
                warnings.push(format!(
                    "{location}: warning: devices do not share a `__managed__` variable: each has \
                     its own copy, which the host reaches as it does a `__device__` variable"
                ));
            }
            _ => {}
        }
    }
    if let Some(count) = max_registers {
        for kernel in unlimited {
            (capabilities.limit_registers)(module, kernel, count.into());
        }
    }
    mark_grid_constants(module);
    let left_out = omissions.0.keys();
    left_out
        .filter_map(|symbol| module.function(symbol))
        .for_each(Value::delete);
    Ok(omissions)
}

/// As under nvcc, `max-registers` leaves a kernel with `__launch_bounds__` alone.
fn kernels_without_bounds(module: &Module<'_>, findings: &Findings) -> Vec<Value> {
    let symbols = findings.interface.kernels.iter().map(|it| &it.symbol);
    let kernels = symbols.filter(|symbol| !findings.bounds.contains_key(*symbol));
    // On AMD, a bound of 1024 shows only in this.
    let is_unbounded = |kernel: &Value| kernel.setting("amdgpu-waves-per-eu").is_none();
    (kernels
        .filter_map(|symbol| module.function(symbol))
        .filter(is_unbounded))
    .collect()
}

fn refuse_ignored(warnings: &[String]) -> Result<(), Failure> {
    let as_error = |warning: &String| {
        let first = warning.lines().find(|line| line.contains(": warning: "))?;
        let name = SPELLED_OUT.into_iter().find(|name| {
            first.contains(&format!("unknown attribute '{name}'"))
                || first.contains(&format!("'{name}' attribute ignored"))
        })?;
        let error = warning.replacen(": warning: ", ": error: ", 1);
        Some(format!("{error}\nhelp: write `__{name}__` instead"))
    };
    let errors: Vec<_> = warnings.iter().filter_map(as_error).collect();
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Failure::Diagnostics(errors))
    }
}

/// The error is what is missing.
fn cluster_of(target: &Target, shape: &[u64]) -> Result<Cluster, &'static str> {
    let blocks = shape.iter().copied().fold(1, u64::saturating_mul);
    if shape.len() > 3 || !(1..=MOST_CLUSTER_BLOCKS).contains(&blocks) {
        Err("at most three sizes, which make from 1 to 16 blocks")
    } else if target.cuda_arch().is_none_or(|arch| arch < 900) {
        Err("sm_90 or later")
    } else if shape.is_empty() {
        Ok(Cluster::AtLaunch)
    } else {
        let size = |axis| shape.get(axis).map_or(1, |size| *size as u8);
        Ok(Cluster::Fixed([0, 1, 2].map(size)))
    }
}

/// The runtime gives the shape with each launch, so the code works without this too.
fn declare_cluster(module: &Module<'_>, kernel: Value, cluster: Cluster) {
    if let Cluster::Fixed(sizes) = cluster
        && module.context.llvm_version() >= LLVM_WITH_CLUSTERS
    {
        for (axis, size) in ["x", "y", "z"].iter().zip(sizes) {
            let size = module.context.int(32).constant(size.into());
            module.annotate(kernel, &format!("cluster_dim_{axis}"), size);
        }
    }
}

/// Removes clang's table, which would make every function in it look used.
fn take_annotations(module: &Module<'_>, paths: &ProjectPaths) -> Vec<Annotation> {
    let Some(table) = module.variable("llvm.global.annotations") else {
        return Vec::new();
    };
    let read = |row: Value| {
        let [global, name, file, line, arguments] = row.operands()[..] else {
            return None;
        };
        let arguments = arguments.underlying_object();
        let arguments = arguments.is_variable().then(|| arguments.initializer());
        let argument = |index| arguments??.element(index)?.as_int();
        let file = paths.in_message(&file.as_string_literal()?);
        Some(Annotation {
            global: global.underlying_object(),
            name: name.as_string_literal()?,
            arguments: (1..).map_while(argument).collect(),
            location: format!("{}:{}", file.trim_start_matches("./"), line.as_int()?),
        })
    };
    let rows = table.initializer().map(Value::operands).unwrap_or_default();
    let annotations = rows.into_iter().filter_map(read).collect();
    table.delete();
    annotations
}

/// clang 19 has no such attribute, though its back end can take a parameter's address.
fn mark_grid_constants(module: &Module<'_>) {
    let mut marked: Vec<(Value, Vec<Value>)> = Vec::new();
    for call in module.calls_to("llvm.var.annotation.p0.p0") {
        if call.operand(1).as_string_literal().as_deref() != Some("gpu.grid_constant") {
            continue;
        }
        let kernel = call.block().function();
        // Only a struct arrives by address. The list counts from one.
        let position = kernel.params().iter().position(|p| *p == call.operand(0));
        let position = position.map(|index| module.context.int(32).constant(index as u64 + 1));
        match marked.iter_mut().find(|(known, _)| *known == kernel) {
            Some((_, positions)) => positions.extend(position),
            None => marked.extend(position.map(|position| (kernel, vec![position]))),
        }
        call.erase();
    }
    for (kernel, positions) in marked {
        module.annotate(kernel, "grid_constant", module.context.node(&positions));
    }
}
