//! Builds the manual's kernels and TOML samples. Its samples for the host are compiled as part of this program.

#[path = "../../src/markdown.rs"]
mod markdown;
mod rust;

use build_tests::{ONE_TARGET, Project, snapshot};
use markdown::{Sample, samples};
use std::path::Path;

const LINKED: [(&str, &str); 2] = [
    (
        "kernels/step.cu",
        "__device__ float spring(float x);\n__global__ void step(float* x) { *x += spring(*x); }",
    ),
    (
        "kernels/forces.cu",
        "__device__ float spring(float x) { return -x; }",
    ),
];

/// A project with this package's kernel files, and the samples in Rust that name theirs.
fn project() -> Project {
    let project = Project::new(&[]);
    for (path, bytes) in snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")) {
        project.write(Path::new("kernels").join(path), bytes);
    }
    for Sample { code, .. } in samples("rust,kernel") {
        let first_line = code.trim_start().lines().next().unwrap();
        if let Some(name) = first_line.strip_prefix("// kernels/") {
            project.write(Path::new("kernels").join(name), &code);
        }
    }
    project
}

fn build(project: &Project, manifest: &str) {
    project.write("gpu.toml", manifest);
    let mut command = project.command(env!("CARGO_BIN_EXE_manual-build-script"));
    let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/kernel-cache");
    command
        .env("OUT_DIR", project.beside("out"))
        .env("GPU_BUILD_CACHE", cache)
        .env("GPU_BUILD_TARGETS", "sm_75");
    project.run(&mut command).ok();
}

#[test]
fn the_kernel_samples_compile() {
    let project = project();
    for (index, Sample { page, line, code }) in samples("cpp").iter().enumerate() {
        let source = format!("#line {line} {page:?}\n{code}");
        project.write(format!("samples/sample{index}.cu"), source);
    }
    for (index, Sample { line, code, .. }) in samples("rust,kernel").iter().enumerate() {
        project.write(
            format!("samples/rust{index}.rs"),
            "\n".repeat(line - 1) + code,
        );
    }
    let paths = "sources = ['samples', 'samples/*.rs']\ninclude = ['kernels/include']";
    build(&project, &format!("{paths}\n{ONE_TARGET}"));
}

#[test]
fn the_manifest_samples_build() {
    let (project, samples) = (project(), samples("toml"));
    assert!(!samples.is_empty());
    for Sample { page, line, code } in samples {
        println!("{page}:{line}");
        let table = toml::de::DeTable::parse(&code).unwrap().into_inner();
        let has_key = |end| table.keys().any(|key| key.get_ref().ends_with(end));
        // These two build only together, so only the sample that links them gets them.
        let is_linked = code.contains("kernels/step.cu");
        for (name, text) in LINKED {
            project.write(name, if is_linked { text } else { "" });
        }
        if has_key("sources") {
            build(&project, &code);
        } else if !has_key("dependencies") {
            build(&project, &format!("sources = ['kernels']\n{code}"));
        }
    }
}

#[test]
fn the_safe_kernel_writes_each_element_once_in_any_launch() -> gpu_runtime::Result<()> {
    let dev = gpu_runtime::Device::open("cpu")?;
    let mut y = dev.upload(&[1.0f32; 4])?;
    let launch = gpu_runtime::Launch::new((2, 2, 2), (2, 2, 2));
    rust::kernels::blas::scale(&dev, launch, &mut y, 2.0)?;
    assert_eq!(y.to_vec()?, [2.0; 4]);
    Ok(())
}
