//! A workspace outside this repository, built by cargo: an app and a library, both with kernels.
//!
//! The ignored tests each compile our crates once more. `cargo test -p build-tests -- --ignored`
//! runs them.

use crate::NOTHING;
use build_tests::{Project, repository, snapshot};
use std::fs;
use std::process::Command;

const EXPECTED: &str = "library 41, app 7, fused true\n";

#[test]
fn cargo_reruns_the_build_for_what_matters_and_for_nothing_else() {
    let project = Project::fixture("workspace");
    let spy = project.spy();
    let cargo = |arguments| {
        project
            .run(project.cargo(arguments).env("GPU_BUILD_CLANG", &spy))
            .ok()
    };
    let sources = || snapshot(&project.root).into_keys().collect::<Vec<_>>();
    let before = sources();

    let first = cargo("run -j1");
    assert_eq!(first.stdout, EXPECTED);
    assert!(
        first
            .stderr
            .contains("kernels/type.cu:3:2: warning: mind the gap"),
        "{}",
        first.stderr
    );
    let runs = project.take_runs();
    assert!(
        runs.len() > 2 && runs.chunks(2).all(|run| run == ["start", "end"]),
        "-j1 is one compiler at a time"
    );
    assert_eq!(sources(), before);
    assert!(
        cargo("test --doc -p library")
            .stdout
            .contains("running 0 tests")
    );

    let again = cargo("build");
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);

    project.edit("app/src/main.rs", "fused {", "rounded once {");
    assert!(cargo("run").stdout.contains("rounded once"));
    assert_eq!(project.take_runs(), NOTHING);

    project.edit("library/kernels/include/inner.h", "41", "42");
    project.write("app/kernels/new.cu", "__global__ void added() {}\n");
    let edited = cargo("run");
    assert_eq!(edited.compiled, ["2d-conv cpu", "new cpu"]);
    assert!(edited.stdout.starts_with("library 42"));

    project.edit(
        "app/src/main.rs",
        "let device",
        "let _ = kernels::new::added;\n    let device",
    );
    fs::remove_file(project.root.join("app/kernels/new.cu")).unwrap();
    project
        .run(project.cargo("build").env("GPU_BUILD_CLANG", &spy))
        .fails_with(&["`new` in `kernels`"]);
}

const CRATES: [&str; 7] = [
    "gpu-abi",
    "gpu-kernel-macros",
    "gpu-kernel",
    "gpu-descriptor",
    "gpu-macros",
    "gpu-runtime",
    "gpu-build",
];

#[test]
#[ignore = "compiles our crates again"]
fn it_builds_from_a_git_url() {
    let project = Project::fixture("workspace");
    let clone = project.beside("clone");
    project
        .run(
            Command::new("git")
                .args(["clone", "--quiet"])
                .args([&repository(), &clone]),
        )
        .ok();
    for name in ["gpu-build", "gpu-runtime"] {
        let path = format!("path = \"{}/{name}\"", repository().display());
        project.edit(
            "Cargo.toml",
            &path,
            &format!("git = \"file://{}\"", clone.display()),
        );
    }
    assert_eq!(
        project
            .run(project.cargo("run").env_remove("CARGO_NET_OFFLINE"))
            .ok()
            .stdout,
        EXPECTED
    );
}

#[test]
#[ignore = "compiles our crates again"]
fn it_builds_from_the_packaged_crates() {
    let project = Project::fixture("workspace");
    let mut package = project.cargo("package --no-verify --allow-dirty");
    package
        .args(CRATES.iter().flat_map(|name| ["-p", name]))
        .current_dir(repository());
    project
        .run(
            package
                .env("CARGO_TARGET_DIR", project.beside("packing"))
                .env_remove("CARGO_NET_OFFLINE"),
        )
        .ok();

    let version = env!("CARGO_PKG_VERSION");
    let mut patches = String::from("[patch.crates-io]\n");
    for name in CRATES {
        let archive = format!("packing/package/{name}-{version}.crate");
        project
            .run(
                Command::new("tar")
                    .args(["xzf", &archive])
                    .current_dir(project.beside("")),
            )
            .ok();
        let folder = project.beside(&format!("{name}-{version}"));
        assert!(folder.join("LICENSE-MIT").is_file() && folder.join("LICENSE-APACHE").is_file());
        patches += &format!("{name} = {{ path = {folder:?} }}\n");
    }
    for name in ["gpu-build", "gpu-runtime"] {
        project.edit(
            "Cargo.toml",
            &format!("path = \"{}/{name}\"", repository().display()),
            &format!("version = \"={version}\""),
        );
    }
    project.edit(
        "Cargo.toml",
        "[workspace.dependencies]",
        &format!("{patches}\n[workspace.dependencies]"),
    );
    // gpu-build carries gpu-kernel's source through links, which packaging must follow.
    project.write("app/kernels/idle.rs", "#[gpu_kernel::kernel] fn idle() {}");
    project.edit(
        "app/gpu.toml",
        "sources = [",
        "sources = ['kernels/idle.rs', ",
    );
    assert_eq!(project.run(&mut project.cargo("run")).ok().stdout, EXPECTED);
}

#[test]
#[ignore = "needs Rust's aarch64 standard library, gcc-aarch64-linux-gnu and qemu-user"]
fn a_cross_build_runs_on_aarch64() {
    let project = Project::fixture("workspace");
    let mut cargo = project.cargo("run --target aarch64-unknown-linux-gnu");
    cargo.env(
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER",
        "aarch64-linux-gnu-gcc",
    );
    cargo.env(
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
        "qemu-aarch64 -L /usr/aarch64-linux-gnu",
    );
    assert_eq!(project.run(&mut cargo).ok().stdout, EXPECTED);
}

#[test]
#[ignore = "needs qemu-user"]
#[cfg(target_arch = "x86_64")]
fn cpu_code_runs_without_avx_and_uses_it_where_it_exists() {
    let project = Project::fixture("workspace");
    let trace = project.beside("trace");
    let uses_fma = |model: &str| {
        let runner = format!("qemu-x86_64 -cpu {model} -d in_asm -D {}", trace.display());
        let run = project
            .run(
                project
                    .cargo("run")
                    .env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", runner),
            )
            .ok();
        assert_eq!(run.stdout, EXPECTED, "on {model}");
        fs::read_to_string(&trace).unwrap().contains("vfmsub")
    };
    assert_eq!(["qemu64", "Haswell"].map(uses_fma), [false, true]);
}

#[test]
#[ignore = "checks our crates twice more"]
fn check_clippy_and_build_compile_each_kernel_once() {
    let project = Project::fixture("workspace");
    assert_eq!(
        project.run(&mut project.cargo("check")).ok().compiled,
        ["2d-conv cpu", "type cpu"]
    );
    for arguments in ["clippy -- -D warnings", "build"] {
        assert_eq!(
            project.run(&mut project.cargo(arguments)).ok().compiled,
            NOTHING
        );
    }
}

/// Each level doubles the paths through the type, so anything but linear work would never end.
#[test]
fn structs_nest_deeply() {
    let project = Project::fixture("workspace");
    // Under its usual name, it would replace another test's build in the shared target directory.
    project.edit(
        "library/Cargo.toml",
        "name = \"library\"",
        "name = \"deep\"",
    );
    project.edit(
        "app/Cargo.toml",
        "library = {",
        "library = { package = \"deep\",",
    );
    let mut source = "struct Level0 { short a; };\n".to_owned();
    for level in 1..=36 {
        source += &format!("struct Level{level} {{ Level{} a, b; }};\n", level - 1);
    }
    source += "__global__ void deep(Level36* all, Level3 part) {}\n";
    project.write("library/kernels/deep.cu", &source);
    project.write("library/kernels/deeper.cu", "#include \"deep.cu\"\n");
    let library = fs::read_to_string(project.root.join("library/src/lib.rs")).unwrap();
    let check = "const _: () = assert!(size_of::<kernels::deep::Level36>() == 2 << 36);\n";
    project.write("library/src/lib.rs", library + check);
    let mut cargo = project.cargo("build");
    project
        .run(cargo.current_dir(project.root.join("library")))
        .ok();
}
