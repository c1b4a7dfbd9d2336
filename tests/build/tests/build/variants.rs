//! `tune`, `[profile]` and `line-info`.

use crate::BuildScript;
use build_tests::{Outcome, Project};
use gpu_descriptor::Entry;
use std::collections::BTreeSet;

fn tuned(source: &str) -> Project {
    Project::single("[modules.a.tune]\nN = [1, 2]", source)
}

#[test]
fn each_combination_is_compiled() {
    let project = Project::single(
        "[modules.a.tune]\nN = [3, 5]\nM = ['100', 1000]",
        "__global__ void k(int* o) { *o = N * M; }",
    );
    let build = project.build().ok();
    for (module, product) in [("a", 300), ("a@2", 3000), ("a@3", 500), ("a@4", 5000)] {
        assert!(
            build.ptx(module).contains(&format!(" {product};")),
            "{module}"
        );
    }
    assert!(build.descriptor().requires.contains("tuning"));

    let fingerprint = |build: &Outcome| build.module("a").variant.unwrap().fingerprint;
    let before = fingerprint(&build);
    project.edit("gpu.toml", "[modules", "# A comment.\n[modules");
    assert_eq!(fingerprint(&project.build().ok()), before);
    project.edit("kernels/a.cu", "N * M", "N + M");
    assert_ne!(fingerprint(&project.build().ok()), before);
}

#[test]
fn what_one_stub_cannot_serve_is_refused() {
    for (source, part) in [
        (
            "#if N == 1\n__global__ void k(int*) {}\n#else\n__global__ void k(float*) {}\n#endif",
            "differs between the variants N=1 and N=2",
        ),
        (
            "struct P { int v[N]; };\n__global__ void k(P) {}",
            "a parameter's layout of",
        ),
        (
            "__constant__ int table[N];\n__global__ void k() {}",
            "the variable `table` differs",
        ),
        (
            "__device__ int count;\n__global__ void k() { count++; }",
            "a tuned module cannot have `count`",
        ),
        (
            "__global__ void k(int* o) { static int calls; *o = ++calls; }",
            "cannot have the `static` variable `k(int*)::calls`",
        ),
        (
            "static_assert(N == 1);",
            "cannot compile kernels/a.cu with N=2 for",
        ),
    ] {
        tuned(source).build().fails_with(&[part]);
    }
}

#[test]
fn a_variant_with_too_much_shared_memory_is_left_out() {
    let source = "__global__ void k(int* o) {\n\
                    __shared__ int tile[N * 10000];\n\
                    tile[o[0]] = 1;\n\
                    o[1] = tile[o[2]];\n\
                  }";
    let project = tuned(source);
    let build = project.build().ok();
    let has_kernel =
        |module| matches!(build.module(module).images[0].entries[0], Entry::Present(_));
    assert_eq!(["a", "a@2"].map(has_kernel), [true, false]);
}

#[test]
fn mistakes_in_the_tables_are_named() {
    let many = String::from_iter((0..9).map(|at| format!("M{at} = [0, 1]\n")));
    for (tables, part) in [
        ("[modules.a.tune]\nN = []", "`N` has no values"),
        (
            "[modules.a.tune]\nN = [1, '1']",
            "already has the value `1`",
        ),
        (
            "[modules.a.tune]\n'2N' = [1]",
            "cannot be the name of a macro",
        ),
        (
            &format!("[modules.a.tune]\n{many}"),
            "512 variants, and the limit is 256",
        ),
        ("[profile.dev]\ntargets = 'nativ'", "did you mean `native`?"),
        ("[profile.test]\ntargets = 'cpu'", "use [profile.dev]"),
        ("[profile.dev]\ntarget = 'cpu'", "did you mean `targets`?"),
    ] {
        Project::single(tables, "").build().fails_with(&[part]);
    }
}

#[test]
fn a_profile_chooses_targets_unless_the_variable_does() {
    let manifest = "sources = ['kernels']\n[targets]\nnvptx = ['sm_75', 'sm_80']\namdgcn = false\ncpu = false\n\
                    [profile.dev]\ntargets = 'sm_80'\n";
    let project = Project::new(&[
        ("gpu.toml", manifest),
        ("kernels/a.cu", "__global__ void k() {}"),
    ]);
    let targets = |request| {
        let images = project
            .build_with(&[("GPU_BUILD_TARGETS", request), ("GPU_BUILD_PTXAS", "none")])
            .ok()
            .module("a")
            .images;
        Vec::from_iter(images.into_iter().map(|image| image.target)).join(" ")
    };
    assert_eq!(
        ["", "sm_75", "sim", "all"].map(targets),
        ["sm_80", "sm_75", "sm_80 sim", "sm_75 sm_80"]
    );
    // As in a crate that cargo has downloaded.
    project.write(".cargo-ok", "");
    assert_eq!(targets(""), "sm_75 sm_80");
    std::fs::remove_file(project.root.join(".cargo-ok")).unwrap();
    project.edit("gpu.toml", "profile.dev", "profile.release");
    assert_eq!(targets(""), "sm_75 sm_80");
}

#[test]
fn line_info_names_lines_on_every_target_and_changes_no_instruction() {
    let source = "#include \"helper.h\"\n\
                  __global__ void k(float* x, int n) {\n\
                    __shared__ float tile[64];\n\
                    tile[threadIdx.x] = x[threadIdx.x];\n\
                    __syncthreads();\n\
                    for (int i = 0; i < n; i++) x[64 + i] += halved(tile[i % 64]);\n\
                    if (n < 0) printf(\"%f\", sinf(x[0]));\n\
                  }\n";
    let header = "\n\n\n\n\n\n\n\n\n\n__device__ inline float halved(float x) { return x / 3; }\n";
    let manifest = "sources = ['kernels']\nembed-assembly = true\n[targets]\nnvptx = ['sm_80']\namdgcn = ['gfx942']\n\
                    [modules.a]\n[modules.b]\nsource = 'kernels/a.cu'\nline-info = true\n";
    let project = Project::new(&[
        ("gpu.toml", manifest),
        ("kernels/a.cu", source),
        ("kernels/helper.h", header),
    ]);
    let build = project.build().ok();
    assert!(!build.ptx("b").contains(", debug"));
    // ptxas refuses a folder that stands apart from the file's name.
    assert!(build.ptx("b").contains(" \"kernels/a.cu\""));

    for target in ["sm_80", "gfx942", "cpu"] {
        let instructions = |module| {
            let text = build.assembly(module, target);
            let lines = text.lines().filter_map(|line| line.strip_prefix('\t'));
            let lines =
                lines.filter(|line| line.starts_with(|c: char| c.is_lowercase() || c == '@'));
            Vec::from_iter(lines.map(|line| line.split('#').next().unwrap().trim().to_owned()))
        };
        assert!(instructions("a").len() > 20, "{target}");
        assert_eq!(instructions("a"), instructions("b"), "{target}");
        let places = |module| {
            let text = build.assembly(module, target);
            let rows = |directive| {
                let rows = text
                    .lines()
                    .map(|line| Vec::from_iter(line.split_whitespace()));
                rows.filter(move |words| words.len() > 2 && words[0] == directive)
            };
            let file = |number| {
                rows(".file")
                    .find(|row| row[1] == number)
                    .unwrap()
                    .pop()
                    .unwrap()
            };
            let name = |path: &str| {
                path.trim_matches('"')
                    .rsplit('/')
                    .next()
                    .unwrap()
                    .to_owned()
            };
            BTreeSet::from_iter(
                rows(".loc").map(|row| format!("{}:{}", name(file(row[1])), row[2])),
            )
        };
        assert_eq!(places("a"), BTreeSet::new(), "{target}");
        let marked = places("b");
        for place in ["a.cu:4", "a.cu:6", "a.cu:7", "helper.h:11"] {
            assert!(marked.contains(place), "{target} lacks {place}: {marked:?}");
        }
    }
}
