//! Faults that only a GPU would show at run time, looked for in the code instead.

use crate::BuildScript;
use build_tests::Project;
use std::fs;

fn ptx_of(source: &str) -> String {
    Project::single("", source).build().ok().ptx("a")
}

/// The body of a kernel or a function that has C linkage.
fn body<'a>(ptx: &'a str, name: &str) -> &'a str {
    let (_, rest) = ptx.rsplit_once(&format!(" {name}(\n")).expect(name);
    rest.split("\n}\n").next().unwrap()
}

const READER: &str = r#"
    struct Bytes { char b[12]; };
    extern "C" __device__ __noinline__ int read(const Bytes& x, bool is_aligned) {
      const int* words = (const int*)x.b;
      return is_aligned ? words[0] * words[1] + words[2] : x.b[3];
    }"#;

#[test]
fn a_guarded_load_moves_to_a_caller_only_for_its_own_variable() {
    let from_memory = r#"extern "C" __global__ void k(Bytes* p, int* o, bool b) { *o = read(p[threadIdx.x], b); }"#;
    let ptx = ptx_of(&format!("{READER}{from_memory}"));
    assert!(!body(&ptx, "k").contains("ld.global"), "{ptx}");

    let from_local =
        r#"extern "C" __global__ void k(int* o, char c, bool b) { *o = read({c, 1, 2, c}, b); }"#;
    let ptx = ptx_of(&format!("{READER}{from_local}"));
    assert!(!ptx.contains("__local_depot"), "{ptx}");
}

#[test]
fn a_reference_promises_neither_a_readable_nor_an_aligned_address() {
    let ptx = ptx_of(
        r#"__device__ float or_zero(const float& x, bool exists) { return exists ? x : 0; }
           extern "C" __device__ __noinline__ int4 unpack(const int4& x) { int4 y; memcpy(&y, &x, 16); return y; }
           extern "C" __global__ void edge(float* p, int n) { *p = or_zero(p[threadIdx.x], threadIdx.x < n); }
           extern "C" __global__ void odd(int4* o, char* p) { *o = unpack(*(int4*)(p + threadIdx.x)); }"#,
    );
    let (before_load, _) = body(&ptx, "edge").split_once("ld.global").unwrap();
    assert!(before_load.contains("bra"), "{ptx}");
    assert!(
        !ptx.contains("ld.global.v") && !ptx.contains("ld.v"),
        "{ptx}"
    );
}

#[test]
fn a_parameter_that_is_read_in_wider_pieces_than_it_is_aligned_for_is_copied() {
    let ptx = ptx_of(
        "struct Bytes { char b[256]; };
         __device__ long word(Bytes x, int i) { const long* words = (const long*)x.b; return words[i]; }
         __global__ void k(long* o, char odd, Bytes x) { *o = word(x, threadIdx.x); }",
    );
    assert!(ptx.contains("ld.local."), "{ptx}");
}

#[test]
fn a_packed_pointer_to_shared_memory_is_stored_in_pieces() {
    let ptx = ptx_of(
        "struct __attribute__((packed)) View { char tag; int* p; };
         __global__ void k(int* o) { __shared__ int a, b; View v[] = {{1, &a}, {2, &b}}; *v[*o].p = 1; *o = a; }",
    );
    let is_wide = |line: &&str| line.contains("st.local") && line.contains("64 ");
    let mut wide = ptx.lines().filter(is_wide);
    assert!(
        wide.all(|line| !line.contains("+1]") && !line.contains("+10]")),
        "{ptx}"
    );
}

/// Whether the second load of a `__restrict__` cell survives what stands before it.
#[test]
fn restrict_holds_only_where_nothing_orders_memory() {
    let cases = [
        (r#"asm volatile("bar.sync 0;" ::: "memory")"#, true),
        (
            r#"asm volatile("{ again: membar.gl; }" ::: "memory")"#,
            true,
        ),
        (r#"asm volatile("cp.async.wait_all;" ::: "memory")"#, true),
        (r#"asm volatile("" ::: "memory")"#, true),
        (
            r#"int f; asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(f) : "l"(other) : "memory")"#,
            true,
        ),
        ("__atomic_load_n(other, __ATOMIC_ACQUIRE)", true),
        ("wait()", true),
        (
            r#"asm volatile("st.u32 [%0], 1;" :: "l"(other) : "memory")"#,
            false,
        ),
        ("atomicAdd(other, 1)", false),
    ];
    let function = |(index, (between, _))| {
        format!(
            "extern \"C\" __global__ void k{index}(int* __restrict__ p, int* other, void (*wait)()) {{
               const int before = p[7]; {between}; p[0] = p[7] * before; }}\n"
        )
    };
    let source: String = cases.into_iter().enumerate().map(function).collect();
    let source = format!(
        "__device__ void meet() {{ __syncthreads(); }}\n__device__ auto kept = meet;\n{source}"
    );
    let project = Project::single("", &source);
    project.edit("gpu.toml", "sm_75", "sm_80");
    let ptx = project.build().ok().ptx("a");
    for (index, (between, is_loaded_again)) in cases.into_iter().enumerate() {
        let loads = body(&ptx, &format!("k{index}")).matches("+28]").count();
        assert_eq!(loads, 1 + usize::from(is_loaded_again), "{between}\n{ptx}");
    }
}

#[test]
fn an_atomic_builtin_keeps_its_order() {
    let ptx = ptx_of(
        r#"extern "C" __global__ void both(int* p) { p[1] = __atomic_fetch_add(p, 1, __ATOMIC_ACQ_REL); }
           extern "C" __global__ void neither(int* p) { p[1] = atomicAdd(p, 1); __atomic_signal_fence(__ATOMIC_SEQ_CST); }"#,
    );
    let (before, after) = body(&ptx, "both").split_once("atom.").unwrap();
    assert!(
        before.contains("membar.sys") && after.contains("membar.sys"),
        "{ptx}"
    );
    assert!(!body(&ptx, "neither").contains("membar"), "{ptx}");
}

#[test]
fn on_amd_no_load_is_merged_across_an_acquiring_one() {
    let project = Project::single(
        "",
        "__global__ void k(int* p, int* flag) {
           p += threadIdx.x * 8;
           const int early = p[6], seen = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
           *p = p[7] * early + seen;
         }",
    );
    project.edit(
        "gpu.toml",
        "['sm_75']\namdgcn = false",
        "false\namdgcn = ['gfx942']",
    );
    project.build_with(&[("GPU_BUILD_DUMP", "asm")]).ok();
    let dump = project.beside("target/gpu-build/kernels/dump/a.gfx942.asm.s");
    let assembly = fs::read_to_string(dump).unwrap();
    let (_, after) = assembly.split_once("buffer_inv").unwrap();
    assert!(after.contains("global_load"), "{assembly}");
}

#[test]
fn restrict_does_not_survive_amds_barriers_and_fences() {
    let project = Project::single(
        "",
        r#"extern "C" __global__ void written(int* __restrict__ p) { asm volatile("s_waitcnt 0\n s_barrier"); *p = 1; }
           extern "C" __global__ void fenced(int* __restrict__ p) { __threadfence(); *p = 1; }
           extern "C" __global__ void plain(int* __restrict__ p) { asm volatile("s_nop 0"); *p = 1; }"#,
    );
    project.edit(
        "gpu.toml",
        "['sm_75']\namdgcn = false",
        "false\namdgcn = ['gfx942']",
    );
    project.build_with(&[("GPU_BUILD_DUMP", "llvm")]).ok();
    let dump = project.beside("target/gpu-build/kernels/dump/a.gfx942.llvm.ll");
    let ir = fs::read_to_string(dump).unwrap();
    let kernels = ir.lines().filter(|line| line.starts_with("define"));
    let promises = Vec::from_iter(kernels.map(|line| line.contains("noalias")));
    assert_eq!(promises, [false, false, true], "{ir}");
}

#[test]
fn no_mix_of_attributes_breaks_a_function_that_is_optimised_again() {
    let mixes = [
        "cold",
        "minsize",
        "optnone",
        "cold, minsize",
        "hot",
        "always_inline, cold",
        "flatten",
        "pure, cold",
        "noduplicate",
    ];
    let functions = mixes.iter().enumerate().map(|(n, mix)| {
        let never_inlined = if mix.contains("always") { "" } else { "__noinline__" };
        format!(
            "{never_inlined} __device__ __attribute__(({mix})) int f{n}(int x) {{ return x < 2 ? x : f{n}(x - 1) * f{n}(x / 2); }}
             __global__ void k{n}(__int128* p) {{ assert(p[2]); *p = f{n}(*p) + p[1] / p[2]; }}\n"
        )
    });
    let tail = "struct Three { int a, b, c; };
        __device__ __noinline__ int last(const Three& t) { return t.a * t.b * t.c; }
        __device__ __noinline__ int first(const Three& t) { [[clang::musttail]] return last(t); }
        __global__ void tail(Three* p) { p->a = first(p[1]); }";
    let project = Project::single("", &(functions.collect::<String>() + tail));
    project.edit(
        "gpu.toml",
        "['sm_75']\namdgcn = false",
        "['sm_75']\namdgcn = ['gfx942']",
    );
    project.build().ok();
}

#[test]
fn a_table_of_shared_addresses_that_outlives_its_call_is_an_error_at_its_line() {
    let source = "__device__ int* const* ends() {
          __shared__ int a, b; static int* const both[] = {&a, &b};
          return both;
        }
        __global__ void k(int* o) { *ends()[*o] = 1; }";
    let error = "kernels/a.cu:2: error: the initialiser of `ends()::both` takes the address";
    Project::single("", source).build().fails_with(&[error]);
}

#[test]
fn an_atomic_operation_that_no_device_has_costs_only_its_kernel() {
    let source =
        "__global__ void k(__int128* p) {\n  __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);\n}\n";
    let project = Project::single("", source);
    project.edit("gpu.toml", "cpu = false", "cpu = true");
    let warnings = project.build().ok().warnings();
    let cause = "`k`, because it reaches an atomic operation on more than 8 bytes";
    assert!(
        warnings.contains(cause) && warnings.contains("at kernels/a.cu:2"),
        "{warnings}"
    );
}

#[test]
fn only_a_file_that_needs_the_c_library_compiles_it() {
    let project = Project::single("", "");
    let runs = |call: &str| {
        project.write(
            "kernels/a.cu",
            format!("__global__ void k(float* x) {{ *x = {call}(*x); }}"),
        );
        let ptx = project
            .build_with(&[("GPU_BUILD_CLANG", project.spy())])
            .ok()
            .ptx("a");
        (project.take_runs().len() / 2, ptx)
    };
    runs("sinf");
    let ((plain, ours), (builtin, linked)) = (runs("expf"), runs("__builtin_expf"));
    assert_eq!(builtin, plain + 1);
    assert_eq!(linked, ours);
}
