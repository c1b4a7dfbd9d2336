//! A set's table, and where it falls short.

use crate::expected::Expected;
use gpu_descriptor::{Code, Entry, Image, Kernel, Module};

/// One for each target.
fn images(module: &Module) -> impl Iterator<Item = &Image> {
    (module.images.iter()).filter(|image| !matches!(image.code, Code::Cubin(_)))
}

/// `None` unless the module is built for the target. As in nvcc's counts, CUB's and Thrust's own
/// kernels are passed over.
fn built(module: &Module, target: &str) -> Option<usize> {
    let entries = &images(module).find(|it| it.target == target)?.entries;
    let counts = |(kernel, entry): &(&Kernel, &Entry)| {
        let namespace = kernel.scope.first().map(String::as_str);
        matches!(entry, Entry::Present(_)) && !matches!(namespace, Some("cub" | "thrust"))
    };
    Some(module.kernels.iter().zip(entries).filter(counts).count())
}

pub fn print(set: &str, modules: &[Module], expected: &Expected) {
    let mut targets = Vec::new();
    for image in modules.iter().flat_map(images) {
        if !targets.contains(&&image.target) {
            targets.push(&image.target);
        }
    }
    let print_row = |label: &str, modules: &[Module]| {
        let cell = |count: &dyn Fn(&Module) -> Option<usize>| {
            let sum = modules.iter().filter_map(count).reduce(|a, b| a + b);
            format!("{:>9}", sum.map_or("-".into(), |it| it.to_string()))
        };
        let nvcc = cell(&|module| expected.kernels.get(&module.name).copied());
        let ours = targets.iter().map(|it| cell(&|module| built(module, it)));
        println!("  {label:<48}{nvcc}{}", String::from_iter(ours));
    };
    let columns = String::from_iter(targets.iter().map(|target| format!("{target:>9}")));
    println!("\n{set:<50}{:>9}{columns}", "nvcc");
    for module in modules {
        print_row(&module.name, std::slice::from_ref(module));
    }
    print_row(&format!("all {} files", modules.len()), modules);
}

pub fn problems(modules: &[Module], expected: &Expected) -> Vec<String> {
    let mut problems = Vec::new();
    for module in modules {
        // The files that are there for their inline PTX are the ones that go to the simulator too.
        let may_lack_ptx = images(module).all(|image| image.target != "sim");
        for Image {
            target, entries, ..
        } in images(module)
        {
            for (kernel, entry) in module.kernels.iter().zip(entries) {
                let Entry::Absent { reason } = entry else {
                    continue;
                };
                let absence = format!("{} is not on {target}: {reason}", kernel.name);
                if may_lack_ptx && reason.contains("PTX") && !target.starts_with("sm") {
                    println!("  {absence}");
                } else {
                    problems.push(absence);
                }
            }
        }
        if !expected.kernels.is_empty() && !expected.kernels.contains_key(&module.name) {
            problems.push(format!("nvcc's count for {} is missing", module.name));
        }
    }
    for (name, &count) in &expected.kernels {
        let Some(module) = modules.iter().find(|module| module.name == *name) else {
            problems.push(format!("{name} is missing"));
            continue;
        };
        // GPU_BUILD_TARGETS may leave the target out.
        if let Some(ours) = built(module, &expected.target).filter(|ours| *ours != count) {
            problems.push(format!(
                "{name} has {ours} kernels, where nvcc makes {count}"
            ));
        }
    }
    problems
}
