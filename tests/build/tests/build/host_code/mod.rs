//! Errors in code that no kernel needs, and headers that only such code needs.

mod cost;
mod headers;
mod launches;
mod meaning;

use crate::BuildScript;
use build_tests::{Outcome, Project, clang, kernel};

/// The kernels of `kernels/a.cu`, by their C++ names.
fn kernels(build: &Outcome) -> Vec<String> {
    let kernels = build.module("a").kernels.into_iter();
    let mut names = Vec::from_iter(kernels.map(|kernel| kernel.name));
    names.sort();
    names
}

/// Each source is a module of its own. All must fail, each with the error at its own `oops`.
#[track_caller]
fn each_fails(cases: &[(&str, &str)]) {
    let project = Project::single("host-headers = ['library.h']", "");
    for (name, source) in cases {
        project.write(format!("kernels/{name}.cu"), source);
    }
    let report = project.build().fails_with(&[]);
    for (name, source) in cases {
        let lines = (1..).zip(source.lines());
        let (number, line) = lines.filter(|it| it.1.contains("oops")).last().unwrap();
        let place = format!("kernels/{name}.cu:{number}:");
        let mut rest = report.lines().skip_while(|it| !it.starts_with(&place));
        let (message, quoted) = (rest.next().unwrap_or_default(), rest.next());
        assert!(message.contains("error: "), "{name}:\n{report}");
        assert!(quoted.unwrap().ends_with(line), "{name}:\n{report}");
    }
}

const DEVICE_CODE: &str = r#"
#include <omp.h>
#define STEPS 4
struct Matrix { float* data; int size;
  __device__ float at(int i) const { return data[i]; }
  HOST(Matrix() = default; Matrix(const library::Tensor& tensor) : data(tensor.data()) {})
  HOST(void upload(Handle handle) noexcept; int rank() const { return oops; } operator library::Tensor() const;)
  HOST(static Handle shared; typedef library::Vector<float> Vector;)
};
template <class T> struct Traits;
template <> struct Traits<float> { using Pair = float2; HOST(static constexpr Kind kind = FLOAT;) };
template <class T> __host__ __device__ T twice(T x) { return x * 2; }
__device__ float scale(float x) { return x * 3; }
HOST(library::Tensor scale(library::Tensor x) { return x * oops; })
HOST(Handle device, global; template struct Traits<Handle>;)
HOST(Handle count; static int data = oops(); enum Mode { FAST = LIBRARY_FAST }; typedef Handle size;)
HOST(__host__ __device__ int unreached(int x) { return oops(x); })
HOST(template <class T> __host__ __device__ T unreached(T x, Handle) { return x; })
HOST(constexpr int unread() { return oops; } auto deduced() { return oops; })
HOST(class Plan : public library::Base { Handle handle; public: ~Plan(); virtual void run() override; };)
#if HOST(1 +) 0
struct Shape { int rank() const
  LIBRARY_NOEXCEPT; };
#endif
HOST(Plan::~Plan() try { release(handle); } catch (library::Error& error) {} Plan plans[2];)
HOST(Stream& operator<<(Stream& out, const library::Tensor&) { return out; })
HOST(static_assert(sizeof(Handle) == 8); REGISTER(name, module) { module.add("scale", &scale); })
static __constant__ float gain;
void set(float* value) { cudaMemcpyToSymbol(gain, value, 4); HOST(oops;) }
/// Its comment stays.
extern "C" __global__ void k(Matrix m, int count, float* data) {
#pragma unroll STEPS
  for (int i = 0; i < count; i++) {
    typename Traits<float>::Pair pair{twice(m.at(i)), scale(m.size)};
    data[i] = pair.x * pair.y * gain;
  }
}
HOST(int main() { auto f = [&](auto x) { return x.oops; }; twice("text"); Plan p; __syncthreads(); return f(1) })
"#;

#[test]
fn broken_host_code_changes_no_instruction() {
    let project = Project::single("", &format!("#define HOST(...)\n{DEVICE_CODE}"));
    let reference = project.build().ok();
    let (ptx, module) = (reference.ptx("a"), reference.module("a"));
    project.edit("kernels/a.cu", "HOST(...)", "HOST(...) __VA_ARGS__");
    let build = project.build().ok();
    assert_eq!(build.ptx("a"), ptx);
    assert_eq!(build.module("a").kernels, module.kernels);
    assert_eq!(build.module("a").variables, module.variables);
    assert_eq!(module.variables.len(), 1);
    assert_eq!(build.warnings(), "");
}

#[test]
fn an_error_that_a_kernel_reaches_is_reported_as_written() {
    each_fails(&[
        ("in_kernel", "__global__ void k(int* p) { *p =    oops; }"),
        (
            "two_calls_away",
            "__host__ __device__ int f() { return    oops; }\n\
             __device__ int g() { return f(); }\n__global__ void k(int* p) { *p = g(); }",
        ),
        (
            "through_a_pointer",
            "__device__ int f() { return oops; }\n__device__ int (*table[])() = {f};",
        ),
        (
            "in_a_constructor",
            "struct S { int x; __device__ S() : x(oops) {} };\n__global__ void k(int* p) { *p = S().x; }",
        ),
        (
            "in_an_instance",
            "template <class T> __device__ int f(T x) { return x.oops; }\nstruct S {};\n\
             template <class T> __global__ void k(T x) { f(x); }\nvoid run() { k<<<1, 1>>>(S()); }",
        ),
        (
            "in_a_lambda",
            "template <class F> __global__ void k(F f) { f(); }\n\
             void run(int* p) { k<<<1, 1>>>([=] { *p = oops; }); }",
        ),
        ("in_a_variable", "__constant__ int table[] = {oops};"),
        ("in_its_name", "__global__ void 16oops(int* p) { *p = 1; }"),
        ("with_no_name", "__global__ void (int* oops) {}"),
        (
            "in_a_namespace",
            "namespace fast { __device__ int f(int) { return 1; } }\nusing namespace oops;\n\
             __device__ int f(long) { return 2; }\n__global__ void k(int* p) { *p = f(0); }",
        ),
    ]);
}

#[test]
fn a_kernel_must_be_declared_as_one_each_time() {
    each_fails(&[
        (
            "definition",
            "__global__ void k(int* p);\nvoid k(int* oops) {}",
        ),
        (
            "prototype",
            "__global__ void k(int* p) {}\nvoid k(int* oops);",
        ),
        (
            "instantiation",
            "template <class T> __global__ void k(T* p) {}\ntemplate void k<int>(int* oops);",
        ),
    ]);
}

#[test]
fn a_broken_signature_in_a_linked_file_is_the_error() {
    let project = Project::single(
        "[modules.a]\nsource = ['kernels/a.cu', 'kernels/b.cu']",
        "__device__ int f(int);\n__global__ void k(int* p) { *p = f(0); }",
    );
    project.write(
        "kernels/b.cu",
        "void host(other);\n__device__ int f(oops x) { return x; }",
    );
    let report = project.build().fails_with(&[
        "b.cu:2:18: error: unknown type name 'oops'",
        "`k` needs `f`",
    ]);
    assert!(
        !report.contains("not defined") && !report.contains("other"),
        "{report}"
    );
    project.edit("kernels/a.cu", "f(0)", "0");
    project.build().ok();
}

#[test]
fn a_variable_stays_that_only_left_out_code_names() {
    let source = "namespace tables { static __constant__ int gains[4]; }
namespace { __device__ int total; }
template <class T> __device__ T scale;
static __device__ int unused;
struct Plan { void upload(HANDLE) { cudaMemcpyToSymbol(tables::gains, 0, 4); } };
template <class T> void set() { HANDLE h; cudaMemcpyToSymbol(scale<T>, 0, 4); }
void run() { HANDLE h; cudaMemcpyToSymbol(total, 0, 4); cudaMemcpyToSymbol(scale<float>, 0, 4); }";
    let variables = |top| {
        let project = Project::single(top, source);
        let mut variables = project.build().ok().module("a").variables;
        variables.sort_by_key(|it| it.name.clone());
        variables
    };
    let whole = variables("defines = { HANDLE = 'int' }");
    assert_eq!(whole.len(), 3);
    assert_eq!(variables(""), whole);
}

#[test]
fn only_device_code_draws_clangs_warnings() {
    let source = "#define BOTH __host__ __device__
BOTH int reached(int x) { x == 1; return x; }
BOTH inline int unreached(int x) { x == 2; return x; }
constexpr int constant(int x) { return x / 0; }
template <class F> __global__ void k(F f, int* p) { *p == 4; f(reached(*p)); }
void launch(int* p) { k<<<1, 1>>>([] __device__(int x) { x == 5; }, p); }
int main(int count, char**) {
  count == 6;
#warning told
}
";
    for ending in ["", "void f() { oops; }"] {
        let project = Project::single("", &format!("{source}{ending}"));
        let warnings = project.build().ok().warnings();
        let lines = (1..=10).filter(|line| warnings.contains(&format!("a.cu:{line}:")));
        assert_eq!(Vec::from_iter(lines), [2, 4, 5, 6, 9], "{warnings}");
    }
}

#[test]
fn a_failed_assertion_about_the_kernels_stands() {
    let source =
        "const int TILE = 33;\nstatic_assert(TILE % 32 == 0, \"whole warps\");\nvoid f() { oops; }";
    let report = Project::single("", source).build();
    assert!(!report.fails_with(&["whole warps"]).contains("oops"));
}

#[test]
fn a_kernels_error_is_not_lost_among_those_of_host_code() {
    let host = String::from_iter((0..30).map(|it| format!("void f{it}() {{ host_only; }}\n")));
    let source = format!("#include <omp.h>\n{host}{}", kernel("k", "oops"));
    let build = Project::single("", &source).build();
    let report = build.fails_with(&["a.cu:32:", "'oops'", "`omp.h`"]);
    assert!(!report.contains("host_only"), "{report}");
}

#[test]
fn device_code_that_is_left_out_draws_a_warning() {
    for (source, name) in [
        ("__device__ int unused() { return oops; }", "'oops'"),
        ("__global_ void k(int* p) { *p = 1; }", "'__global_'"),
        ("DEFINE_KERNELS(float);", "went on without it"),
        (
            "__globl__ void k(int* p) { p[threadIdx.x] = 1; }",
            "'__globl__'",
        ),
    ] {
        let warnings = Project::single("", source).build().ok().warnings();
        assert!(warnings.contains("a.cu:1: warning:"), "{warnings}");
        assert!(warnings.contains(name), "{warnings}");
    }
}

#[test]
fn dumps_and_elementwise_functions_work_beside_broken_host_code() {
    let source = "#include <omp.h>\nvoid host() { oops; }\n\
                  template <class T> __device__ T add(T a, T b) { return __hadd(a, b); }";
    let top = "[modules.a.elementwise]\nadd = ['f16(f16, f16)']";
    let project = Project::single(top, &format!("#include <cuda_fp16.h>\n{source}"));
    let build = project.build_with(&[("GPU_BUILD_DUMP", "source,ast")]).ok();
    let dumps = build_tests::snapshot(&project.beside(""));
    for extension in ["cpp", "txt"] {
        let mut files = dumps
            .iter()
            .filter(|it| it.0.extension() == Some(extension.as_ref()));
        assert!(
            files.any(|it| String::from_utf8_lossy(it.1).contains("add")),
            "{extension}"
        );
    }
    assert!(!kernels(&build).is_empty());
}

#[test]
fn a_header_with_broken_host_code_exports_its_constants() {
    let project = Project::single("export = ['sizes.h']", "");
    project.write("other.h", "constexpr int ELSEWHERE = 3;");
    project.write(
        "sizes.h",
        "#include <cufft.h>\n#include \"other.h\"\n#define TILE (ELSEWHERE * 7)\n#define PLAN cufftPlan1d\n\
         inline cufftResult check() { return CUFFT_SUCCESS; }\nconstexpr int BYTES = sizeof(cufftComplex);",
    );
    let build = project.build().ok();
    let exports = std::fs::read_to_string(build.output.join(build.descriptor().exports.unwrap()));
    let exports = exports.unwrap().replace(' ', "");
    assert!(
        exports.contains("TILE:u32=21") && exports.contains("BYTES:::core::ffi::c_int=8"),
        "{exports}"
    );
    assert!(!exports.contains("ELSEWHERE"), "{exports}");

    project.edit("sizes.h", "sizeof(cufftComplex)", "oops");
    project.build().fails_with(&["sizes.h:6:", "'oops'"]);
}

#[test]
fn without_libclang_the_errors_stand_and_say_why() {
    let project = Project::single("", "void f() { oops; }");
    let findings = gpu_build::__private::toolchain_findings();
    let found = |name| {
        findings
            .iter()
            .find(|it| it.name == name)
            .unwrap()
            .outcome
            .clone()
            .unwrap()
    };
    let libclang = std::path::PathBuf::from(found("libclang"));
    // A clang in a folder of its own, where a damaged libclang is found first.
    let prefix = project.beside("llvm");
    for folder in ["bin", "lib"] {
        std::fs::create_dir_all(prefix.join(folder)).unwrap();
    }
    std::fs::write(prefix.join("bin/clang"), "").unwrap();
    std::fs::write(prefix.join("lib").join(libclang.file_name().unwrap()), "").unwrap();
    let libllvm = std::path::PathBuf::from(found("libLLVM"));
    std::os::unix::fs::symlink(
        &libllvm,
        prefix.join("lib").join(libllvm.file_name().unwrap()),
    )
    .unwrap();
    let (clang, bin) = (clang(), prefix.join("bin"));
    let banner = format!("{clang:?} --version | head -1; echo InstalledDir: {bin:?}");
    let script =
        format!("if [ \"$1\" = --version ]; then {banner}; else exec {clang:?} \"$@\"; fi");
    let build = project.build_with(&[("GPU_BUILD_CLANG", project.tool("clang", &script))]);
    build.fails_with(&["a.cu:1:12: error:", "uses libclang", "cannot be used"]);
}
