//! Building kernels that are written in Rust. tests/rust runs them.

use crate::{BuildScript, NOTHING};
use build_tests::{ONE_TARGET, Project, kernel, repository, snapshot};
use std::fs;

/// `kernels/a.rs`, whose second line starts `source`. `rest` ends the top of gpu.toml.
fn project(rest: &str, source: &str) -> Project {
    let manifest = format!("sources = ['kernels/a.rs']\n{rest}\n{ONE_TARGET}");
    let source = format!("use gpu_kernel::*;\n{source}");
    Project::new(&[("gpu.toml", &manifest), ("kernels/a.rs", &source)])
}

/// A kernel on one line that stores `value`.
fn storing(name: &str, value: &str) -> String {
    format!(
        "#[kernel] fn {name}(out: Output<u32>, x: u32) {{ if let Some(out) = out.own() {{ *out = x ^ {value}; }} }}\n"
    )
}

#[test]
fn rustcs_errors_and_warnings_appear_once_as_it_prints_them() {
    let project = project("", &storing("a", "missing"));
    project.edit(
        "gpu.toml",
        "amdgcn = false\ncpu = false",
        "amdgcn = ['gfx942']",
    );
    let report = project.build().fails_with(&[
        "error[E0425]: cannot find value `missing` in this scope",
        "--> kernels/a.rs:2:",
        "^^^^^^^ not found in this scope",
    ]);
    assert_eq!(report.matches("error[E0425]").count(), 1, "{report}");

    project.edit("kernels/a.rs", "missing", "{ let idle = 1; 2 }");
    project.edit(
        "gpu.toml",
        "['sm_75']\namdgcn = ['gfx942']",
        "['sm_75', 'sm_80']\namdgcn = false\ncpu = false",
    );
    let warnings = project.build().ok().warnings();
    assert_eq!(
        warnings.matches("unused variable: `idle`").count(),
        1,
        "{warnings}"
    );
}

#[test]
fn a_mutable_slice_is_refused_with_what_to_use() {
    let spelled = project("", "#[kernel] fn a(x: &mut [f32]) { x[0] = 1.0; }");
    spelled.build().fails_with(&["kernels/a.rs:2:", "Output<"]);
    let aliased = project(
        "",
        "type All<'a> = &'a mut [f32];\n#[kernel] fn a(x: All) { x[0] = 1.0; }",
    );
    aliased.build().fails_with(&["kernels/a.rs:3", "Output<"]);
}

#[test]
fn what_a_device_cannot_do_is_an_error_at_its_line() {
    let without_std = [
        "extern crate alloc;\n".to_owned(),
        storing(
            "allocates",
            "alloc::vec![x; x as usize].iter().sum::<u32>()",
        ),
        storing("assembles", "unsafe { core::arch::asm!(\"nop\"); 1 }"),
        #[cfg(target_arch = "x86_64")]
        storing("counts", "unsafe { core::arch::x86_64::_rdtsc() } as u32"),
    ];
    let report = project("", &without_std.concat()).build().fails_with(&[
        #[cfg(target_arch = "x86_64")]
        "the kernel `counts` needs `llvm.x86.rdtsc`",
    ]);
    let line = |number: u32| {
        let place = format!("kernels/a.rs:{number}:");
        report
            .lines()
            .find(|line| line.contains(&place))
            .unwrap_or_default()
    };
    assert!(line(3).contains("`allocates` allocates memory"), "{report}");
    assert!(
        line(4).contains("`assembles` reaches assembly code"),
        "{report}"
    );

    let with_std = format!(
        "extern crate std;\n{}",
        storing("asks", "std::env::args().count() as u32")
    );
    project("", &with_std)
        .build()
        .fails_with(&["kernels/a.rs:3:", "needs an operating system"]);

    let foreign = format!(
        "unsafe extern \"C\" {{ safe fn getpid() -> u32; }}\n{}",
        storing("asks", "getpid()")
    );
    project("", &foreign)
        .build()
        .fails_with(&["kernels/a.rs:3", "getpid"]);

    let ring = "struct Link(u32, &'static Link); static A: Link = Link(1, &B); static B: Link = Link(2, &A);\n";
    let walk = storing("walks", "(0..x).fold(&A, |link, _| link.1).0");
    project("", &(ring.to_owned() + &walk))
        .build()
        .fails_with(&[
            "kernels/a.rs:3",
            "`walks` uses the static",
            "lead back to itself",
        ]);
}

#[test]
fn a_folder_stands_for_its_cpp_files_only() {
    let project = Project::single("", &kernel("a", "1"));
    project.write("kernels/mod.rs", "this is not for a device");
    let modules = project.build().ok().descriptor().modules;
    assert_eq!(modules.len(), 1);

    fs::remove_file(project.root.join("kernels/a.cu")).unwrap();
    project
        .build()
        .fails_with(&["no .cu or .hip file is here", "`kernels/mod.rs`"]);
}

#[test]
fn mistakes_in_gpu_toml_are_shown_there() {
    let generic =
        "#[kernel] fn clear<T: Float>(x: Output<T>) { if let Some(x) = x.own() { *x = T::ZERO; } }";
    let instance = project("[modules.a.instances]\nclear_u8 = 'clear<u8>'", generic);
    instance
        .build()
        .fails_with(&["gpu.toml:3:", "`u8: ", "Float` is not satisfied"]);
    let option = project("[modules.a]\nstd = 'c++20'", generic);
    option
        .build()
        .fails_with(&["gpu.toml:3", "`std` is for C++"]);
    project("[modules.a]\nfeatures = ['fast']", generic)
        .build()
        .fails_with(&["gpu.toml:3", "whose source is a Cargo.toml"]);
}

#[test]
fn all_that_rustc_read_is_watched_and_nothing_else() {
    let source = "mod value;\nconst LEN: u32 = env!(\"WORD\").len() as u32;\n".to_owned();
    let project = project(
        "",
        &(source + &storing("a", "(value::V + LEN + define!(D, 0))")),
    );
    project.write("kernels/value.rs", "pub const V: u32 = 5000;");
    project.write("kernels/other.rs", "");
    let build = |word| project.build_with(&[("WORD", word)]).ok();
    let is_rebuilt_with = |word, number| {
        let build = build(word);
        assert_eq!(build.compiled, ["a sm_75"]);
        assert!(build.ptx("a").contains(number), "{}", build.ptx("a"));
        build
    };

    let first = is_rebuilt_with("a", "5001");
    assert!(first.directives("rerun-if-env-changed").contains(&"WORD"));
    let watched = first.directives("rerun-if-changed");
    assert!(
        watched.iter().any(|it| it.ends_with("kernels/value.rs")),
        "{watched:?}"
    );
    project.write("kernels/other.rs", "// changed");
    assert_eq!(build("a").compiled, NOTHING);
    is_rebuilt_with("abc", "5003");
    project.edit("kernels/value.rs", "5000", "6000");
    is_rebuilt_with("abc", "6003");
    project.edit("gpu.toml", "[targets]", "defines = { D = 20 }\n[targets]");
    is_rebuilt_with("abc", "6023");
}

#[test]
fn products_are_rounded_unless_fusing_is_asked_for() {
    let source = "#[kernel] fn a(out: Output<f32>, x: f32) { if let Some(out) = out.own() { *out = *out * x + 3.0; } }";
    let fuses = |rest| {
        project(rest, source)
            .build()
            .ok()
            .ptx("a")
            .contains("fma.rn")
    };
    assert_eq!([fuses(""), fuses("fmad = true")], [false, true]);
}

#[test]
fn prebuilt_kernels_need_neither_compiler_and_dumps_show_the_same_code() {
    let author = project("prebuilt = 'prebuilt'", &storing("a", "5001"));
    let settings = [
        ("GPU_BUILD_WRITE_PREBUILT", "kernels"),
        ("GPU_BUILD_DUMP", "all"),
    ];
    let expected = snapshot(&author.build_alone(&settings).ok().output);
    let dumps = snapshot(&author.beside("target/gpu-build/kernels/dump"));
    for ending in ["asm.ptx", "llvm.ll", "cfg.dot"] {
        let mut dumps = dumps.iter();
        let (_, text) = dumps
            .find(|it| it.0.to_string_lossy().ends_with(ending))
            .expect(ending);
        assert!(String::from_utf8_lossy(text).contains("5001"), "{ending}");
    }

    let user = Project::named("registry", &[]);
    for (path, bytes) in snapshot(&author.root) {
        user.write(path, bytes);
    }
    let no_tools = [("GPU_BUILD_CLANG", "/no/clang"), ("RUSTC", "/no/rustc")];
    assert!(snapshot(&user.build_alone(&no_tools).ok().output) == expected);
    user.edit("kernels/a.rs", "5001", "5002");
    user.build_alone(&no_tools)
        .fails_with(&["kernels/a.rs changed"]);
}

#[test]
fn a_crate_follows_its_dependencies_features_and_cfgs() {
    let package =
        |name: &str, rest: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}");
    let gpu_kernel = repository().join("gpu-kernel");
    let dependencies = format!(
        "[workspace]\n[features]\ndefault = ['on']\non = []\noff = []\n\
         [dependencies]\nvalue.path = 'value'\ngpu-kernel.path = {gpu_kernel:?}"
    );
    let source = format!(
        "#![no_std]\nuse gpu_kernel::*;\n{}",
        storing(
            "a",
            "if cfg!(all(given, feature = \"off\", not(feature = \"on\"))) { 7001 } else { value::V }"
        )
    );
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=number.txt");
        std::fs::copy("number.txt", std::env::var("OUT_DIR").unwrap() + "/v").unwrap();
    }"#;
    let project = Project::new(&[
        (
            "gpu.toml",
            &format!("sources = ['solver/Cargo.toml']\n{ONE_TARGET}"),
        ),
        ("solver/Cargo.toml", &package("solver", &dependencies)),
        ("solver/src/lib.rs", &source),
        ("solver/value/Cargo.toml", &package("value", "")),
        (
            "solver/value/src/lib.rs",
            "#![no_std]\npub const V: u32 = include!(concat!(env!(\"OUT_DIR\"), \"/v\"));",
        ),
        ("solver/value/number.txt", "5001"),
        ("solver/value/build.rs", script),
    ]);
    let mut lock = project.cargo("generate-lockfile --manifest-path solver/Cargo.toml");
    project.run(&mut lock).ok();
    let shared = project.beside("shared");
    let settings = [
        ("CARGO_NET_OFFLINE", "true"),
        ("CARGO_BUILD_BUILD_DIR", shared.to_str().unwrap()),
        (
            "CARGO_ENCODED_RUSTFLAGS",
            "-Ctarget-cpu=native\x1f--cfg\x1fgiven",
        ),
    ];
    let build = || project.build_with(&settings);
    assert!(build().ok().ptx("solver").contains("5001"));
    assert_eq!(build().ok().compiled, NOTHING);
    project.edit("solver/value/number.txt", "5001", "5002");
    assert!(build().ok().ptx("solver").contains("5002"));
    let features = "[modules.solver]\nfeatures = ['off']\ndefault-features = false\n[targets]";
    project.edit("gpu.toml", "[targets]", features);
    assert!(build().ok().ptx("solver").contains("7001"));
    assert!(!shared.exists(), "the outer cargo holds that folder's lock");

    // A package lacks the crate, as cargo makes it.
    project.edit("gpu.toml", "sources", "prebuilt = 'prebuilt'\nsources");
    let writing = [&settings[..], &[("GPU_BUILD_WRITE_PREBUILT", "kernels")]].concat();
    project.build_alone(&writing).ok();
    let user = Project::named("registry", &[]);
    for (path, bytes) in snapshot(&project.root) {
        if !path.starts_with("solver") {
            user.write(path, bytes);
        }
    }
    let shipped = user.build_alone(&[("GPU_BUILD_PREBUILT", "require")]);
    assert!(shipped.ok().ptx("solver").contains("7001"));

    project.edit("solver/value/src/lib.rs", "= include", "= -include");
    build().fails_with(&["error[E0600]", "value/src/lib.rs:2:"]);
}
