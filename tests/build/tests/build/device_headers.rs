//! What the device headers make the build say, and the PTX that they lead to.

use crate::BuildScript;
use build_tests::Project;
use gpu_descriptor::Entry;

fn errors(report: &str) -> usize {
    report
        .lines()
        .filter(|line| line.contains(".cu:") && line.contains("error: "))
        .count()
}

#[test]
fn a_format_that_does_not_match_is_a_warning() {
    let source = r#"__global__ void k(float x, long n, char c) {
  printf("%f %ld %c %d\n", x, n, c, c);
  printf("%d\n", x);
  printf("%ld %s\n", n);
}"#;
    let warnings = Project::single("", source).build().ok().warnings();
    let lines = [2, 3, 4].map(|line| warnings.contains(&format!("kernels/a.cu:{line}:")));
    assert_eq!(lines, [false, true, true], "{warnings}");
}

#[test]
fn too_many_values_to_print_is_an_error_at_the_call() {
    let source = |count: usize| {
        let (values, format) = (vec!["1"; count].join(", "), "%d".repeat(count));
        format!(
            "#include <gpu/gpu.h>\n__global__ void k() {{\n  gpu::println({values});\n  \
             printf(\"{format}\", {values});\n}}"
        )
    };
    Project::single("", &source(256)).build().ok();
    let build = Project::single("", &source(257)).build();
    build.fails_with(&["kernels/a.cu:3:", "kernels/a.cu:4:", "at most 256 values"]);
}

#[test]
fn only_kernels_that_print_or_assert_get_the_channel() {
    let source = "__global__ void asserts(int* p) { assert(*p); }\n\
                  __global__ void prints() { printf(\"hello\"); }\n\
                  __global__ void silent(int* p) { *p = 1; }";
    for (defines, expected) in [
        ("", [true, true, false]),
        ("defines = { NDEBUG = 1 }", [false, true, false]),
    ] {
        let module = Project::single(defines, source).build().ok().module("a");
        let uses_channel = |entry: &Entry| matches!(entry, Entry::Present(it) if it.uses_channel);
        assert_eq!(
            module.images[0]
                .entries
                .iter()
                .map(uses_channel)
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn each_unsupported_feature_gets_one_message() {
    let cases = [
        (
            "#include <thrust/device_vector.h>\n\n__global__ void k() { thrust::device_vector<int>(); }",
            "the build went on without `thrust/device_vector.h`",
        ),
        (
            "\n\n__global__ void k(cudaTextureObject_t t, float* p) { *p = tex2D<double>(t, 0, 0); }",
            "a texture is read as 1, 2 or 4 floats",
        ),
    ];
    for (source, message) in cases {
        let report = Project::single("", source)
            .build()
            .fails_with(&["kernels/a.cu:3:", message]);
        assert_eq!(errors(&report), 1, "{report}");
    }
}

#[test]
fn atomics_have_the_scope_of_their_name() {
    let source = "__global__ void k(unsigned* p, float* f) {
  p[1] = atomicCAS(p, 1, 2) + atomicMax_block(p, 3) + atomicCAS_system(p, 4, 5) + atomicInc(p, 6);
  f[1] = atomicAdd(f, 7) + atomicAdd_system(f, 8);
}";
    let ptx = Project::single("", source).build().ok().ptx("a");
    let atomics = ptx
        .split_whitespace()
        .filter(|word| word.starts_with("atom."));
    let atomics: Vec<_> = atomics.map(|name| name.replace(".global", "")).collect();
    assert_eq!(
        atomics,
        [
            "atom.cas.b32",
            "atom.cta.max.u32",
            "atom.sys.cas.b32",
            "atom.inc.u32",
            "atom.add.f32",
            "atom.sys.add.f32"
        ]
    );
}

#[test]
fn pairs_of_halves_stay_packed() {
    let source = "#include <cuda_fp16.h>
__global__ void k(half2* y, const half2* x) { *y = __hfma2(__ldg(x), x[1], *y) - x[2]; }";
    let ptx = Project::single("", source).build().ok().ptx("a");
    assert!(
        ptx.contains("fma.rn.f16x2") && ptx.contains("ld.global.nc"),
        "{ptx}"
    );
    assert!(!ptx.contains("cvt.") && !ptx.contains("b16"), "{ptx}");
}

#[test]
fn every_header_parses_beside_the_standard_library_in_both_languages() {
    let folder = build_tests::repository().join("gpu-build/include");
    let ours = build_tests::snapshot(&folder)
        .into_keys()
        .filter(|path| !path.starts_with("gpu/detail"));
    let standard = "algorithm chrono complex fstream functional iostream map memory random thread";
    let names = ours
        .map(|path| path.display().to_string())
        .chain(standard.split(' ').map(String::from));
    let source: String = names.map(|name| format!("#include <{name}>\n")).collect();
    let project = Project::single("", &source);
    project.write("kernels/b.hip", &source);
    assert_eq!(project.build().ok().warnings(), "");
}
