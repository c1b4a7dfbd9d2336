//! Which kernels the CPU can run a whole wave at a time. `tests/answers` checks what they compute.

#![cfg(target_arch = "x86_64")]

use crate::BuildScript;
use build_tests::Project;

#[test]
fn kernels_whose_lanes_meet_get_code_for_whole_waves() {
    let others = "__global__ void plain(int* o) { o[threadIdx.x] = 1; }\n\
                  __global__ void apart(int* o) {\n\
                    if (threadIdx.x % 2) o[0] = __shfl_sync(0xaaaaaaaa, o[1], 1);\n\
                    o[2 + threadIdx.x] = 1;\n\
                  }";
    let source = include_str!("../../../answers/kernels/whole_waves.cu").to_owned() + others;
    let manifest =
        "sources = ['a.cu']\nembed-assembly = true\n[targets]\nnvptx = false\namdgcn = false";
    let project = Project::new(&[("gpu.toml", manifest), ("a.cu", &source)]);
    let build = project.build().ok();
    let assembly = build.assembly("a", "cpu");
    let mut kernels = build.module("a").kernels;
    assert!(kernels.len() > 2);
    kernels.retain(|kernel| !assembly.contains(&format!("{}.0.waves:", kernel.symbol)));
    let names = Vec::from_iter(kernels.iter().map(|kernel| &kernel.name));
    assert_eq!(names, ["plain", "apart"]);
}
