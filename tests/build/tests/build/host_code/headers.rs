//! Missing headers, and the macros that they might have defined.

use super::{each_fails, kernels};
use crate::{BuildScript, NOTHING};
use build_tests::{Project, kernel};

#[test]
fn the_toolkits_host_headers_may_be_missing_and_their_plain_types_exist() {
    let includes =
        |names: &str| String::from_iter(names.split(' ').map(|it| format!("#include <{it}>\n")));
    let cuda = includes(
        "cufftXt.h cusparse.h cusolverDn.h cudnn.h nccl.h nvrtc.h cuda_gl_interop.h npp.h nvjpeg.h \
         nvml.h nvtx3/nvtx3.hpp cublasXt.h thrust/host_vector.h omp.h mpi.h",
    );
    let guarded = "#if defined __DRIVER_TYPES_H__ && defined __CUDA_RUNTIME_H__ && defined _CUFFT_H_\n\
                   __global__ void k(cufftComplex* p, Npp8u* q, __half h) { p->y = *q + sizeof *p; }\n#endif";
    let project = Project::single("", &(cuda + guarded));
    let hip =
        includes("hipfft/hipfft.h rocblas/rocblas.h rccl/rccl.h hip/hiprtc.h miopen/miopen.h");
    let kernel = "__global__ void k(hipfftDoubleComplex* p) { p->y = 1; }";
    project.write("kernels/b.hip", hip + kernel);
    let build = project.build().ok();
    assert_eq!(kernels(&build), ["k"]);
    assert_eq!(build.module("b").kernels.len(), 1);
}

#[test]
fn another_header_may_be_missing_only_if_it_is_listed() {
    let source = format!(
        "#include <omp.h>\n#include <torch/extension.h>\n#include \"../../up.h\"\n\
         #ifndef VALUE\n#define VALUE 41\n#endif\n{}",
        kernel("k", "VALUE")
    );
    let project = Project::single("include = ['include']", &source);
    project.write("include/other.h", "");
    let advice = [
        "a.cu:2:",
        "'torch/extension.h' file not found",
        "`include`",
        "`host-headers`",
    ];
    assert!(!project.build().fails_with(&advice).contains("omp.h"));

    project.edit(
        "gpu.toml",
        "include =",
        "host-headers = ['torch/*', '../../up.h']\ninclude =",
    );
    assert!(project.build().ok().ptx("a").contains(", 41;"));
    assert_eq!(project.build().ok().compiled, NOTHING);
    // A real copy wins, and the cache notices it.
    project.write("include/torch/extension.h", "#define VALUE 42");
    assert!(project.build().ok().ptx("a").contains(", 42;"));
}

#[test]
fn only_host_code_may_test_a_missing_librarys_macros() {
    let test = |code| format!("#include <nccl.h>\n#if NCCL_MAJOR >= 2\n{code}\n#endif\n");
    let host = test("void f() { ncclGroupStart(); }") + &kernel("k", "1");
    Project::single("", &host).build().ok();

    let device = test("#define WIDE") + "#ifdef WIDE\n" + &kernel("k", "1") + "#endif";
    let project = Project::single("", &device);
    project
        .build()
        .fails_with(&["a.cu:2:", "`NCCL_MAJOR`", "`nccl.h`", "`defines`"]);
    let project = Project::single("defines = { NCCL_MAJOR = 2 }", &device);
    assert_eq!(kernels(&project.build().ok()), ["k"]);

    let fallback = "#include <nccl.h>\n#ifndef NCCL_MAJOR\n#define NCCL_MAJOR 1\n#endif\n";
    let project = Project::single("", &(fallback.to_owned() + &kernel("k", "NCCL_MAJOR")));
    project.build().fails_with(&["a.cu:2:", "`NCCL_MAJOR`"]);

    for narrow in ["== 2 && NCCL_MINOR < 9", "> 1 && NCCL_MAJOR < 3"] {
        let project = Project::single("", &device.replace(">= 2", narrow));
        project.build().fails_with(&["a.cu:2:", "`NCCL_MAJOR`"]);
    }
}

fn without_library(source: &str) -> Project {
    let top = "host-headers = ['library.h']";
    Project::single(top, &format!("#include <library.h>\n{source}"))
}

#[test]
fn no_kernel_is_shaped_by_what_a_listed_header_would_define() {
    const SIZE: &str = "__global__ void k(int* p) { *p = sizeof(S); }";
    let project = without_library("");
    let cases = [
        ("struct S { char a; int b; } TIGHT;", "`TIGHT`"),
        (
            "#pragma pack(push, WIDTH)\nstruct S { char a; int b; };",
            "`WIDTH`",
        ),
        (
            "#ifdef LIBRARY_WIDE\nusing S = long;\n#else\nusing S = int;\n#endif",
            "`LIBRARY_WIDE`",
        ),
    ];
    for (index, (source, _)) in cases.iter().enumerate() {
        let source = format!("#include <library.h>\n{source}\n{SIZE}");
        project.write(format!("kernels/case{index}.cu"), source);
    }
    let report = project.build().fails_with(&[]);
    for (index, (_, name)) in cases.iter().enumerate() {
        let error = format!("case{index}.cu:2: error: the kernels depend on {name}");
        assert!(report.contains(&error), "{report}");
    }

    const WIDTH: &str = "template <class T> struct Width { enum { value = 1 }; };";
    const USE: &str = "__global__ void k(int* p) { *p = Width<float>::value; }";
    each_fails(&[
        (
            "next_to_a_template",
            &format!("#include <library.h>\n{WIDTH}\noops(float, 4);\n{USE}"),
        ),
        (
            "with_a_template",
            &format!("#include <library.h>\n{WIDTH}\nint apart;\noops(Width, 4);\n{USE}"),
        ),
        (
            "with_a_macro",
            "#include <library.h>\n#define DEFINE(T) __global__ void k_##T() {}\noops(DEFINE)\nvoid host() {}",
        ),
        (
            "packing",
            &format!(
                "#include <library.h>\nBEGIN_PACKED; // oops\nstruct S {{ char a; int b; }};\n{SIZE}"
            ),
        ),
    ]);
}

#[test]
fn a_doubtful_macro_of_a_listed_header_draws_a_warning() {
    let project = without_library(
        "#ifndef TILE\n#define TILE 16\n#endif
template <class T> __global__ void listed(T* p) { *p = TILE; }
template <class T> __global__ void launched(T* p) {}
template __global__ void listed(char*);
#define INSTANTIATE(T) template __global__ void listed(T*);
#define LAUNCH(T) launched<T><<<1, 1>>>(0);
FOR_EACH_TYPE(INSTANTIATE);
void run() { FOR_EACH_TYPE(LAUNCH); }",
    );
    let warnings = project.build().ok().warnings();
    for expected in [
        "a.cu:2: warning: the kernels may depend on `TILE`",
        "a.cu:10: warning: the unknown macro `FOR_EACH_TYPE`",
        "a.cu:10: warning: this use of the template kernel `listed`",
        "a.cu:11: warning: this use of the template kernel `launched`",
    ] {
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
}

#[test]
fn a_listed_headers_macros_may_shape_host_code() {
    let project = without_library(
        r#"template <class T> struct Pair { T a, b; };
REGISTER_TYPE("pair", float);
struct Header { char kind; int size; } TIGHT;
struct { int count; } STATE;
__global__ void k(Pair<float>* p) { p->a = p->b; }
void run() {
#if defined(VERBOSE) || LIBRARY_VERSION > 2
  puts("running");
#endif
  STATE.count++;
}
REGISTER_OP(Run).input(1);
BIND_MODULE(NAME, m) { m.add("run", &run); }"#,
    );
    let build = project.build().ok();
    assert_eq!(kernels(&build), ["k"]);
    assert_eq!(build.warnings(), "");
}
