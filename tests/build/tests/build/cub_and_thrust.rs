//! How our CUB and Thrust meet host code and a user's own copy. The conformance suite runs them.

use crate::BuildScript;
use build_tests::Project;
use gpu_descriptor::{Entry, Module};

/// For each image, the kernels that it has.
fn present(module: &Module) -> Vec<Vec<&str>> {
    let names = |entries: &[Entry]| {
        let pairs = module.kernels.iter().zip(entries);
        let kept = pairs.filter(|(_, entry)| matches!(entry, Entry::Present(_)));
        Vec::from_iter(kept.map(|(kernel, _)| &*kernel.name))
    };
    Vec::from_iter(module.images.iter().map(|image| names(&image.entries)))
}

#[test]
fn a_device_wide_algorithm_costs_only_a_kernel_that_calls_it() {
    let source = "#include <cub/device/device_reduce.cuh>\n\
         __global__ void fine(int* p) { *p = 1; }\n\
         __global__ void launches(int* p, size_t n) { cub::DeviceReduce::Sum(p, n, p, p, 9); }\n\
         void host(int* p, size_t n) { CubDebugExit(cub::DeviceReduce::Sum(NULL, n, p, p, 9)); }";
    let project = Project::single("", source);
    let build = project.build().ok();
    assert_eq!(present(&build.module("a")), [["fine"]]);
    let warnings = build.warnings();
    assert!(
        warnings.contains("a.cu:3") && warnings.contains("CUB's Device algorithms"),
        "{warnings}"
    );
}

#[test]
fn thrusts_containers_may_be_missing_and_still_bring_what_kernels_use() {
    let source = "#include <thrust/device_vector.h>\n#include <thrust/sort.h>\n\
         template <int N> __global__ void k(int* p) {\n\
           *p = thrust::get<1>(thrust::make_tuple(0, thrust::plus<int>()(N, THRUST_MAJOR_VERSION)));\n\
         }\n\
         void host(thrust::host_vector<int>& copy, thrust::device_vector<int>& v) {\n\
           thrust::sort(v.begin(), v.end());\n\
           k<7000><<<1, 1>>>(thrust::raw_pointer_cast(v.data()));\n\
         }\n\
         void other(thrust::device_vector<int>& v) { k<8000><<<1, 1>>>(v.data().get()); }";
    let project = Project::single("", source);
    let build = project.build().ok();
    assert_eq!(build.warnings(), "");
    let ptx = build.ptx("a");
    assert!(ptx.contains(" 7002;") && ptx.contains(" 8002;"));
}

#[test]
fn a_copy_under_include_wins_and_is_never_mixed_with_ours() {
    for (theirs, ours) in [
        ("cub/util_macro.cuh", "cub/block/block_scan.cuh"),
        ("hipcub/config.hpp", "hipcub/block/block_scan.hpp"),
        ("thrust/version.h", "thrust/pair.h"),
    ] {
        let source = format!("#include <{ours}>\n__global__ void k(int* p) {{ *p = THEIRS; }}");
        let project = Project::single("include = ['copy']", &source);
        project.write(format!("copy/{theirs}"), "#define THEIRS 7001\n");
        project
            .build()
            .fails_with(&["under `include` lacks this header"]);
        project.write(format!("copy/{ours}"), format!("#include <{theirs}>\n"));
        assert!(project.build().ok().ptx("a").contains(" 7001;"));
    }
}

#[test]
fn a_logical_warp_of_64_needs_waves_of_64() {
    let project = Project::single("", "");
    project.write(
        "kernels/b.hip",
        "#include <hipcub/warp/warp_reduce.hpp>\n\
         template <int Width> __device__ void sum(int* p) {\n\
           typename hipcub::WarpReduce<int, Width>::TempStorage none;\n\
           *p = hipcub::WarpReduce<int, Width>(none).Sum(*p);\n\
         }\n\
         __global__ void native(int* p) { sum<HIPCUB_DEVICE_WARP_THREADS>(p); }\n\
         __global__ void wide(int* p) { sum<64>(p); }",
    );
    let build = project
        .build_with(&[("GPU_BUILD_TARGETS", "gfx942,gfx1100")])
        .ok();
    let module = build.module("b");
    let mut images = present(&module);
    images.sort();
    assert_eq!(images, [&["native"][..], &["native", "wide"]]);
    assert!(build.warnings().contains("a logical warp of more than 32"));
}
