//! Related architectures share a parse where the file cannot tell them apart, and only there.

use crate::BuildScript;
use build_tests::{Outcome, Project, clang, kernel};
use gpu_descriptor::Code;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const TARGETS: &str = "sources = ['kernels']\n[targets]\ncpu = false\n\
    nvptx = ['sm_80', 'sm_89', 'sm_90']\n\
    amdgcn = ['gfx90a', 'gfx942', 'gfx1030', 'gfx1101', 'gfx1201']\n";

/// Uses what differs most between related architectures: dot products, atomics, barriers and waves.
const BUSY: &str = r#"
#include <cuda_fp16.h>
__global__ void busy(int* out, const int* in, float* total, __half* halves, int n) {
  __shared__ int tile[64];
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum = __dp4a(in[i], in[n - i], sum);
  tile[threadIdx.x] = sum;
  __syncthreads();
  *out = __shfl_xor_sync(~0u, tile[63 - threadIdx.x], 1);
  atomicAdd(total, expf(sum));
  atomicAdd(halves, __hmax(halves[1], halves[2]));
}
"#;

/// Each image's file is named by its content.
fn files(build: &Outcome) -> BTreeMap<String, String> {
    let images = build.module("a").images.into_iter();
    let file = |code| match code {
        Code::Ptx(blob) | Code::CodeObject(blob) => blob.file,
        other => panic!("{other:?}"),
    };
    images
        .map(|image| (image.target, file(image.code)))
        .collect()
}

/// The same, but for PTX its instructions, since its file may be an older architecture's.
fn codes(build: &Outcome) -> BTreeMap<String, String> {
    let mut codes = files(build);
    for file in codes.values_mut().filter(|it| it.ends_with(".ptx")) {
        let ptx = fs::read_to_string(build.output.join(&file)).unwrap();
        *file = ptx.split_once(".address_size").unwrap().1.to_owned();
    }
    codes
}

/// A clang that adds a line to the file `log` for each run with these arguments.
fn counting_clang(project: &Project, arguments: &str) -> (PathBuf, PathBuf) {
    let (clang, log) = (clang(), project.beside("runs"));
    let script =
        format!("case \"$*\" in *'{arguments}'*) echo >> {log:?};; esac\nexec {clang:?} \"$@\"");
    (project.tool("counter", &script), log)
}

#[test]
fn a_shared_parse_gives_the_code_of_a_targets_own() {
    let project = Project::new(&[("gpu.toml", TARGETS), ("kernels/a.cu", BUSY)]);
    let (counter, log) = counting_clang(&project, "-S -emit-llvm");
    let build = |targets: &str| {
        fs::write(&log, "").unwrap();
        let variables = [
            ("GPU_BUILD_CLANG", counter.to_str().unwrap()),
            ("GPU_BUILD_TARGETS", targets),
        ];
        let codes = codes(&project.build_alone(&variables).ok());
        (codes, fs::read_to_string(&log).unwrap().lines().count())
    };
    let (shared, parses) = build("");
    assert_eq!((shared.len(), parses), (8, 3));

    project.write(
        "kernels/a.cu",
        format!("{BUSY}// Not to be found in the cache.\n"),
    );
    let (younger, parses) = build("sm_90,gfx942,gfx1201");
    assert_eq!((younger.len(), parses), (3, 3));
    assert!(younger.iter().all(|(target, code)| shared[target] == *code));

    project.write("kernels/a.cu", format!("{BUSY}#ifdef __gfx900__\n#endif\n"));
    assert_eq!(build(""), (shared, 8));
}

#[test]
fn a_file_that_tells_architectures_apart_gets_code_for_each() {
    let cases = [
        (
            format!(
                "#if __CUDA_ARCH__ >= 900\n{}#else\n{}#endif\n",
                kernel("k", "5090"),
                kernel("k", "5080")
            ),
            "5090",
        ),
        (kernel("k", "__CUDA_ARCH__ + 5000"), "5900"),
        (
            "#include <cuda_bf16.h>\n\
             __global__ void k(__nv_bfloat16* p) { atomicAdd(p, p[1]); }"
                .into(),
            "atom.add.noftz.bf16",
        ),
        (
            "__global__ void __launch_bounds__(128, 1, 2) k() {}".into(),
            ".maxclusterrank",
        ),
        (
            "#pragma GCC diagnostic ignored \"-Wattributes\"\n#define BOUNDS 128, 1, N\n\
             template <int N> __global__ void __launch_bounds__(BOUNDS) k() {}\n\
             template __global__ void k<2>();"
                .into(),
            ".maxclusterrank",
        ),
    ];
    for (source, only_on_sm_90) in cases {
        let project = Project::single("", &source);
        project.edit("gpu.toml", "'sm_75'", "'sm_80', 'sm_90'");
        // With one job, sm_80 comes first and could hand its parse on.
        let build = project.build_with(&[("NUM_JOBS", "1")]).ok();
        let has_it = |file: String| {
            let ptx = fs::read_to_string(build.output.join(file)).unwrap();
            ptx.contains(only_on_sm_90)
        };
        let found = Vec::from_iter(files(&build).into_values().map(has_it));
        assert_eq!(found, [false, true], "{source}");
    }
}

/// Keeps 80 numbers in registers at once.
const CROWDED: &str = r#"
__global__ void crowded(volatile float* p) {
  float kept[80];
#pragma unroll
  for (int i = 0; i < 80; ++i) kept[i] = p[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 80; ++i) p[threadIdx.x] = kept[i];
}
"#;

#[test]
fn the_same_code_is_generated_and_embedded_once() {
    let manifest = "sources = ['kernels']\n[targets]\ncpu = false\n\
        nvptx = ['sm_80', 'sm_89', 'sm_90']\n\
        amdgcn = ['gfx1100', 'gfx1101', 'gfx1102', 'gfx1200', 'gfx1201']\n";
    let project = Project::new(&[("gpu.toml", manifest)]);
    let (counter, log) = counting_clang(&project, "-emit-obj");
    let build = |source: &str| {
        project.write("kernels/a.cu", source);
        fs::write(&log, "").unwrap();
        let build = project.build_alone(&[("GPU_BUILD_CLANG", counter.to_str().unwrap())]);
        let build = build.ok();
        assert!(build.descriptor().requires.contains("borrowed-code"));
        let mut groups = BTreeMap::<String, Vec<String>>::new();
        for (target, file) in files(&build) {
            groups.entry(file).or_default().push(target);
        }
        let mut groups = Vec::from_iter(groups.values().map(|it| it.join("=")));
        groups.sort();
        let runs = fs::read_to_string(&log).unwrap().lines().count();
        format!("{} in {runs} runs", groups.join(" "))
    };
    assert_eq!(
        build(&kernel("k", "7")),
        "gfx1100=gfx1101=gfx1102 gfx1200=gfx1201 sm_80=sm_89=sm_90 in 2 runs"
    );
    // gfx1102 has fewer registers.
    let newest = format!("#if __CUDA_ARCH__ >= 900\n{}#endif\n", kernel("k", "7"));
    assert_eq!(
        build(&(newest + CROWDED)),
        "gfx1100=gfx1101 gfx1102 gfx1200=gfx1201 sm_80=sm_89 sm_90 in 3 runs"
    );
}
