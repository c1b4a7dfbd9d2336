//! Runs `cargo kernels` as a user would.

use build_tests::{Outcome, Project};
use serde_json::{Value, json};
use std::fs;

const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-kernels");

fn kernels(project: &Project, arguments: &str) -> Outcome {
    project.run(
        project
            .cargo_command(COMMAND)
            .arg("kernels")
            .args(arguments.split(' ')),
    )
}

#[test]
fn a_new_project_runs_and_can_be_looked_into() {
    let mut project = Project::new(&[]);
    kernels(&project, "new demo").ok();
    kernels(&project, "new demo").fails_with(&["already exists"]);
    project.root.push("demo");
    project.pin_dependencies();
    project.write("gpu.toml", "sources = ['kernels']\nprebuilt = 'prebuilt'\n[targets]\nnvptx = 'sm_75'\namdgcn = 'gfx942'\n");
    project.write("kernels/tile.cu", "__global__ void flip(int* x) {\n  __shared__ int t[64];\n  t[threadIdx.x] = *x; __syncthreads(); *x = t[63 - threadIdx.x];\n}\n__global__ void saxpy() {}\n");

    let build = kernels(&project, "build --prebuilt --interface").ok();
    assert!(
        build
            .stdout
            .starts_with("kernels: 3\ntargets: sm_75, gfx942, cpu\n"),
        "{}",
        build.stdout
    );
    assert!(
        build.stderr.contains("Kernels [6/6] demo/"),
        "{}",
        build.stderr
    );
    let run = project
        .run(project.cargo("run").env("GPU_BUILD_CLANG", "/no/clang"))
        .ok();
    assert!(
        run.stdout.starts_with("[12.0, 14.0, 16.0, 18.0] on cpu"),
        "{}",
        run.stdout
    );

    fs::remove_dir_all(project.root.join("prebuilt")).unwrap();
    let mut on_docs_rs = project.cargo("check");
    on_docs_rs
        .env("GPU_BUILD_CLANG", "/no/clang")
        .env("DOCS_RS", "1");
    let check = project.run(&mut on_docs_rs).ok();
    assert!(
        check.stderr.contains("come from gpu-interface.json"),
        "{}",
        check.stderr
    );

    // From here on the Rust code does not compile, as when a signature has just changed.
    project.write("src/main.rs", "fn main() { unfinished }");
    let listing: Value =
        serde_json::from_str(&kernels(&project, "list --json").ok().stdout).unwrap();
    let flip = &listing["kernels"][1];
    assert_eq!(
        (&flip["stub"], &flip["signature"], &flip["line"]),
        (&json!("tile::flip"), &json!("flip(int* x)"), &json!(1))
    );
    let amd = &flip["targets"][1];
    assert_eq!(
        (
            &amd["target"],
            &amd["static_shared_bytes"],
            &amd["spill_bytes"]
        ),
        (&json!("gfx942"), &json!(256), &json!(0))
    );
    assert!(amd["registers"].as_u64().unwrap() > 0);
    let table = kernels(&project, "list").ok().stdout;
    assert!(
        table.contains("tile::flip  kernels/tile.cu:1\n  flip(int* x)\n")
            && table.contains("256 B"),
        "{table}"
    );

    for (arguments, expected) in [
        ("flip", "bar.sync"),
        ("flip --target GFX942", "s_barrier"),
        ("flip --target cpu", "ret"),
        ("tile::flip --target sm_75 --stage llvm", "addrspace(3)"),
        ("flip --target sm_75 --stage cfg", "digraph"),
    ] {
        let dump = kernels(&project, &format!("inspect {arguments}"))
            .ok()
            .stdout;
        assert!(
            dump.contains(expected) && !dump.contains("saxpy"),
            "{arguments} gave\n{dump}"
        );
    }
    kernels(&project, "inspect saxpy").fails_with(&["blas::saxpy", "tile::saxpy"]);
    kernels(&project, "inspect filp").fails_with(&["did you mean `flip`?"]);

    project.edit("kernels/tile.cu", "63", "sixty_three");
    kernels(&project, "build").fails_with(&["kernels/tile.cu:3:", "did not build"]);
}

#[test]
fn a_new_project_in_rust_runs_and_clippy_reads_its_kernel() {
    let mut project = Project::new(&[]);
    kernels(&project, "new --rust oxide").ok();
    project.root.push("oxide");
    project.pin_dependencies();
    let cargo = |arguments| project.run(project.cargo(arguments).env("GPU_BUILD_TARGETS", "cpu"));

    let run = cargo("run").ok();
    assert!(
        run.stdout.starts_with("[12.0, 14.0, 16.0, 18.0] on cpu"),
        "{}",
        run.stdout
    );
    let table = kernels(&project, "list").ok().stdout;
    assert!(
        table.contains(
            "blas::saxpy  kernels/blas.rs:9\n  saxpy(y: Output<f32>, x: &[f32], a: f32)\n"
        ),
        "{table}"
    );
    let ptx = kernels(&project, "inspect saxpy --target sm_75")
        .ok()
        .stdout;
    assert!(ptx.contains(".entry saxpy("), "{ptx}");

    let lint = "clippy --all-targets -- -D warnings";
    cargo(lint).ok();
    project.edit("kernels/blas.rs", "*y += a", "*y = *y + a");
    cargo(lint).fails_with(&["assign_op_pattern", "kernels/blas.rs:11"]);

    project.edit("kernels/blas.rs", "global_id()]", "0.5]");
    let report = cargo("build --all-targets").fails_with(&["--> kernels/blas.rs:11:"]);
    assert_eq!(report.matches("error[E0277]").count(), 1, "{report}");
}

#[test]
fn a_crate_with_prebuilt_kernels_needs_no_compiler() {
    let mut project = Project::new(&[]);
    kernels(&project, "new shipped").ok();
    project.root.push("shipped");
    project.pin_dependencies();
    project.write(
        "gpu.toml",
        "sources = 'kernels'\nprebuilt = 'prebuilt'\n[targets]\nnvptx = false\namdgcn = false\n",
    );
    project.edit(
        "Cargo.toml",
        "gpu-build = {",
        "gpu-build = { default-features = false,",
    );
    let cargo = |arguments| project.run(&mut project.cargo(arguments));

    kernels(&project, "build --prebuilt").ok();
    let run = cargo("run").ok();
    assert!(run.stdout.starts_with("[12.0, 14.0,"), "{}", run.stdout);

    project.edit("kernels/blas.cu", "+=", "-=");
    cargo("run").fails_with(&["kernels/blas.cu changed", "--features gpu-build/compiler"]);
    let run = cargo("run --features gpu-build/compiler").ok();
    assert!(run.stdout.starts_with("[8.0, 6.0,"), "{}", run.stdout);
}

#[test]
fn init_keeps_what_the_package_already_has() {
    let own = [
        ("Cargo.toml", "[package]\nname = 'mine'\nedition = '2024'\n"),
        ("build.rs", "fn main() {}\n"),
        ("src/main.rs", "fn main() {}\n"),
    ];
    let project = Project::new(&own);
    kernels(&project, "list").fails_with(&["cargo kernels init"]);
    assert!(
        kernels(&project, "init")
            .ok()
            .stderr
            .contains("Add `gpu_build::build();`")
    );
    let read = |path| fs::read_to_string(project.root.join(path)).unwrap();
    assert_eq!(
        [read("build.rs"), read("src/main.rs")],
        [own[1].1, own[2].1]
    );
    assert!(read("Cargo.toml").contains("[build-dependencies]\ngpu-build"));
    assert!(
        read("examples/saxpy.rs").contains("kernels::blas::saxpy")
            && read("kernels/blas.cu").contains("saxpy")
    );
    assert!(read(".clangd").contains("gpu-build/mine"));
    kernels(&project, "init").fails_with(&["already has a gpu.toml"]);
}

#[test]
fn only_a_new_workspace_root_gets_a_profile() {
    let project = Project::new(&[
        ("team/Cargo.toml", "[workspace]\nresolver = '3'\n"),
        ("old/Cargo.toml", "[package]\nname = 'old'\n"),
        ("old/src/lib.rs", ""),
    ]);
    let has_profile = ["alone", "team/member", "old"].map(|folder| {
        kernels(&project, &format!("init {folder}")).ok();
        let manifest = fs::read_to_string(project.root.join(folder).join("Cargo.toml"));
        manifest
            .unwrap()
            .contains("[profile.dev.package.gpu-runtime]")
    });
    assert_eq!(has_profile, [true, false, false]);
}

#[test]
fn doctor_says_what_there_is_and_what_is_missing() {
    let project = Project::new(&[]);
    let report = kernels(&project, "doctor").ok().stdout;
    for part in [
        "ok    clang",
        "ok    lld",
        "-     ptxas",
        "Drivers",
        "cuda:",
        "hip:",
        "ok    cpu",
    ] {
        assert!(report.contains(part), "no {part:?} in\n{report}");
    }
    let broken = project.run(
        project
            .command(COMMAND)
            .arg("doctor")
            .env("GPU_BUILD_CLANG", "/no/clang"),
    );
    assert!(
        broken.stdout.contains("FAULT clang") && broken.stdout.contains("ok    cpu"),
        "{}",
        broken.stdout
    );
    broken.fails_with(&["incomplete"]);
}

#[test]
fn a_command_installed_from_git_names_that_repository() {
    let project = Project::new(&[]);
    // The repository holds crates of the right names, and nothing more.
    let repository = project.beside("repository");
    for name in ["gpu-build", "gpu-runtime"] {
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n");
        project.write(repository.join(name).join("Cargo.toml"), manifest);
        project.write(repository.join(name).join("src/lib.rs"), "");
    }
    let script = "git init -q -b team/next && git add . && git -c user.name=a -c user.email=a@b commit -qm a";
    project
        .run(
            project
                .command("sh")
                .args(["-c", script])
                .current_dir(&repository),
        )
        .ok();

    // What `cargo install --git URL --branch team/next` leaves.
    let (root, url) = (
        project.beside("root"),
        format!("file://{}", repository.display()),
    );
    let id = format!("cargo-kernels 0.1.0 (git+{url}?branch=team/next#0123abcd)");
    project.write(
        root.join(".crates2.json"),
        json!({"installs": {id: {}}}).to_string(),
    );
    fs::create_dir(root.join("bin")).unwrap();
    project
        .run(project.command("cp").arg(COMMAND).arg(root.join("bin")))
        .ok();

    let mut command = project.cargo_command(root.join("bin/cargo-kernels"));
    command
        .env("CARGO_HOME", project.beside("home"))
        .env_remove("CARGO_NET_OFFLINE");
    project.run(command.args(["new", "demo"])).ok();
    let manifest = fs::read_to_string(project.root.join("demo/Cargo.toml")).unwrap();
    let source = format!("git = \"{url}\", branch = \"team/next\"");
    assert_eq!(manifest.matches(&source).count(), 2, "{manifest}");
}

#[test]
fn clangd_is_sent_to_cargos_build_dir() {
    let project = Project::new(&[
        ("Cargo.toml", "[package]\nname = 'mine'\nedition = '2024'\n"),
        ("src/main.rs", "fn main() {}\n"),
        (".cargo/config.toml", "build.build-dir = 'scratch'\n"),
    ]);
    kernels(&project, "init").ok();
    let settings = fs::read_to_string(project.root.join(".clangd")).unwrap();
    assert!(
        settings.contains("\"scratch/gpu-build/mine\""),
        "{settings}"
    );
}
