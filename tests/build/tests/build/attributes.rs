//! Each attribute reaches the code, costs its kernel, or stops the build.

use crate::BuildScript;
use build_tests::{Outcome, Project};
use gpu_descriptor::{Entry, Resources};

fn project(file: &str, target: &str, source: &str) -> Project {
    let (nvptx, amdgcn) = match target.starts_with("sm_") {
        true => (vec![target], vec![]),
        false => (vec![], vec![target]),
    };
    let manifest = format!(
        "sources = ['{file}']\n[targets]\nnvptx = {nvptx:?}\namdgcn = {amdgcn:?}\ncpu = false\n"
    );
    Project::new(&[("gpu.toml", &manifest), (file, source)])
}

fn entries(build: &Outcome) -> Vec<Entry> {
    build.module("a").images.remove(0).entries
}

fn resources(project: Project) -> Resources {
    match entries(&project.build().ok()).remove(0) {
        Entry::Present(resources) => resources,
        absent => panic!("{absent:?}"),
    }
}

/// A kernel that wants some `count` registers.
fn hungry(attributes: &str, count: u32) -> String {
    format!(
        "__global__ void {attributes} k(volatile float* p) {{
  float v[{count}];
#pragma unroll
  for (int i = 0; i < {count}; ++i) v[i] = p[threadIdx.x];
#pragma unroll
  for (int i = {count}; i--;) p[threadIdx.x] = v[i];
}}"
    )
}

#[test]
fn limits_and_placements_reach_the_ptx() {
    let source = r#"__managed__ int total;
template <int N> __global__ void __maxnreg__(N * 2) limited(int* p) { assert(*p); total = *p; }
template __global__ void limited<20>(int*);
__global__ void __launch_bounds__(128, 3, 4) bounded() {}
struct Map { int words[32]; };
__global__ void in_place(int, const __grid_constant__ Map map) { asm volatile("// %0" ::"l"(&map)); }"#;
    let project = project("a.cu", "sm_90", source);
    let build = project.build().ok();
    let ptx = build.ptx("a");
    for directive in [
        ".maxnreg 40",
        ".attribute(.managed)",
        ".maxntid 128",
        ".minnctapersm 3",
        ".maxclusterrank 4",
        "cvta.param",
    ] {
        assert!(ptx.contains(directive), "{directive} is not in:\n{ptx}");
    }
    let warning = "a.cu:1: warning: devices do not share a `__managed__` variable";
    assert!(build.warnings().contains(warning), "{}", build.warnings());
}

#[test]
fn limits_on_registers_hold_on_amd() {
    let registers = |file, attributes| {
        let used = resources(project(file, "gfx1100", &hungry(attributes, 150)));
        used.registers.unwrap()
    };
    assert!(registers("a.cu", "__launch_bounds__(64)") >= 150);
    assert!(registers("a.cu", "__maxnreg__(64)") <= 64);
    // Both ask for 16 waves on each SIMD, which share 1536 registers.
    assert!(registers("a.cu", "__launch_bounds__(256, 8)") <= 96);
    assert!(registers("a.hip", "__launch_bounds__(64, 16)") <= 96);
}

#[test]
fn a_bound_of_1024_threads_is_not_lowered_on_amd() {
    let most = |attributes| {
        resources(project("a.cu", "gfx942", &hungry(attributes, 220))).max_block_threads
    };
    assert_eq!(most(""), Some(512));
    assert_eq!(most("__launch_bounds__(1024)").unwrap_or(1024), 1024);
}

#[test]
fn amds_bound_on_a_block_holds_on_nvidia() {
    let source = "__global__ __attribute__((amdgpu_flat_work_group_size(1, 192))) void k() {}";
    let used = resources(project("a.hip", "sm_90", source));
    assert_eq!(used.max_block_threads, Some(192));
}

#[test]
fn a_cluster_has_its_shape_or_costs_its_kernel() {
    let source = "__global__ void __cluster_dims__(2, 3) a() {}\n__global__ void b() {}";
    for target in ["sm_80", "gfx942", "sm_90"] {
        let project = project("a.cu", target, source);
        let build = project.build().ok();
        let warnings = build.warnings();
        match (target, &entries(&build)[..]) {
            ("sm_90", [Entry::Present(a), Entry::Present(b)]) => {
                let fixed = gpu_descriptor::Cluster::Fixed([2, 3, 1]);
                assert_eq!((a.cluster, b.cluster), (Some(fixed), None));
            }
            ("sm_80" | "gfx942", [Entry::Absent { .. }, Entry::Present(_)]) => {
                let reason = "`__cluster_dims__` at a.cu:1 needs sm_90";
                assert!(warnings.contains(reason), "{warnings}");
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn an_attribute_that_is_spelled_out_means_what_its_keyword_does() {
    let built = |attributes: [&str; 4]| {
        let [cluster, registers, bounds, managed] = attributes;
        let source = format!(
            "#pragma GCC diagnostic ignored \"-Wattributes\"\n\
             {managed} int total;\n\
             __global__ void {cluster} a() {{ dim3 cluster_dims(2); total = cluster_dims.x; }}\n\
             __global__ void {registers} b() {{}}\n__global__ void {bounds} c() {{}}"
        );
        let project = Project::single("", &source);
        project.edit("gpu.toml", "'sm_75'", "'sm_80', 'sm_90'");
        // With one job, sm_80 comes first and could hand its parse on.
        let build = project.build_with(&[("NUM_JOBS", "1")]).ok();
        (build.module("a").images, build.warnings())
    };
    let keywords = built([
        "__cluster_dims__(2, 3)",
        "__attribute__((cold)) __maxnreg__(40)",
        "__launch_bounds__(64, 1, 2)",
        "__managed__",
    ]);
    let spelled_out = built([
        "__attribute__((cluster_dims(2, 3)))",
        "__attribute__((cold, maxnreg(40)))",
        "__attribute__((launch_bounds(64, 1, 2)))",
        "__attribute__((managed))",
    ]);
    assert_eq!(spelled_out, keywords);
}

#[test]
fn what_cannot_be_honoured_is_an_error_at_its_line() {
    for (attribute, message) in [
        ("__maxnreg__(0)", "needs a positive number"),
        ("__attribute__((local_maxnreg(32)))", "is not supported"),
        ("__block_size__((32, 1, 1))", "is not supported"),
        ("__local_maxnreg__(32)", "is not supported"),
    ] {
        let source = format!("\n__global__ void {attribute} k() {{}}");
        project("a.cu", "sm_90", &source)
            .build()
            .fails_with(&["a.cu:2:", message]);
    }
}

#[test]
fn a_hip_mask_of_32_bits_is_refused_where_waves_can_be_wider() {
    let source = |mask| format!("\n__global__ void k(int* p) {{ *p = __any_sync({mask}, *p); }}");
    project("a.hip", "gfx942", &source("~0u"))
        .build()
        .fails_with(&["a.hip:2:", "must have 64 bits"]);
    project("a.hip", "gfx942", &source("~0ull")).build().ok();
    project("a.hip", "sm_90", &source("~0u")).build().ok();
}

#[test]
fn hip_shuffles_on_nvidia_name_the_lanes_that_reach_them() {
    let ptx = |body: &str| {
        let source = format!("__global__ void k(int* p) {{ int v = p[threadIdx.x]; {body} }}");
        project("a.hip", "sm_90", &source).build().ok().ptx("a")
    };
    let all = ptx("if (v < 0) return; p[threadIdx.x] = __shfl_xor(v, 1);");
    assert!(all.contains("31, -1;") && !all.contains("vote"), "{all}");
    let some = ptx("if (v < 0) v = __shfl_xor(v, 1); __syncthreads(); p[threadIdx.x] = v;");
    assert!(some.contains("vote.sync.ballot"), "{some}");
    assert!(!some.contains("activemask"), "{some}");
    let tangled = ptx("for (int i = 0; i < v; ++i) {
           if (p[i] & 1) { if (p[i] & 2) continue; assert(p[i] & 4); p[i] = 0; }
           switch (p[i + 1]) { case 1: case 5: v = __any(v); break; case 9: v += __all(v); }
         }
         *p = __any(v);");
    assert!(!tangled.contains("activemask"), "{tangled}");
    assert!(ptx("*p = __activemask();").contains("activemask"));
}
