//! Notices a function of the device headers that no probe calls.

use parity::{Result, catalog, source};
use std::collections::BTreeSet;
use std::process::Command;

/// Each reason for having no probe, and the functions that it excuses.
const UNCOMPARED: &[(&str, &str)] = &[
    (
        "they have no result",
        "__assert_fail __brkpt __gpu_syncthreads __nanosleep __syncwarp __threadfence \
         __threadfence_block __threadfence_system __trap abort barrier_arrive barrier_wait \
         invoke_one sync cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion",
    ),
    (
        "the result depends on the moment, the launch or an address",
        "coalesced_threads is_valid __nv_aligned_device_malloc __cvta_constant_to_generic \
         __cvta_generic_to_constant __cvta_generic_to_global __cvta_generic_to_local \
         __cvta_generic_to_shared __cvta_global_to_generic __cvta_local_to_generic \
         __cvta_generic_to_grid_constant __cvta_grid_constant_to_generic \
         __cvta_shared_to_generic __isClusterShared __isCtaShared __isGridConstant",
    ),
    (
        "the known answers have them",
        "__nv_bswap16 __nv_bswap32 __nv_bswap64 syncthreads_and syncthreads_count syncthreads_or",
    ),
    ("the conformance suite has them", "memset printf"),
    (
        "the conformance suite has them, with the textures and surfaces that they need",
        "tex1Dfetch tex1D tex1DLod tex1DGrad tex2D tex2DLod tex2DGrad tex2Dgather tex3D tex3DLod \
         tex3DGrad tex1DLayered tex1DLayeredLod tex1DLayeredGrad tex2DLayered tex2DLayeredLod \
         tex2DLayeredGrad texCubemap texCubemapLod texCubemapGrad texCubemapLayered \
         texCubemapLayeredLod texCubemapLayeredGrad surf1Dread surf1Dwrite surf2Dread surf2Dwrite \
         surf3Dread surf3Dwrite surf1DLayeredread surf1DLayeredwrite surf2DLayeredread \
         surf2DLayeredwrite surfCubemapread surfCubemapwrite surfCubemapLayeredread \
         surfCubemapLayeredwrite",
    ),
    (
        "the libraries' conformance cases have them",
        "__clusterDim __clusterDimIsSpecified __clusterGridDimInClusters __clusterIdx \
         __clusterRelativeBlockIdx __clusterRelativeBlockRank __clusterSizeInBlocks \
         __cluster_barrier_arrive __cluster_barrier_arrive_relaxed __cluster_barrier_wait \
         __cluster_map_shared_rank __cluster_query_shared_rank __threadfence_cluster \
         cluster_index cluster_rank dim_clusters num_clusters map_shared_rank query_shared_rank \
         this_cluster reduce_store_async reduce_update_async exclusive_scan_update \
         inclusive_scan_update",
    ),
    (
        "nvcc 13 lacks them",
        "__all __any __ballot __shfl __shfl_down __shfl_up __shfl_xor __int2double_rd \
         __int2double_ru __int2double_rz __uint2double_rd __uint2double_ru __uint2double_rz \
         cuCsqabs cuCsqabsf",
    ),
    ("they are internal", "__lanes __ranks"),
];

/// The device functions that clang finds in the global namespace and in `cooperative_groups`.
fn declared() -> Result<BTreeSet<String>> {
    let findings = gpu_build::__private::toolchain_findings();
    let clang = findings[0].outcome.clone()?;
    let headers = concat!(env!("CARGO_MANIFEST_DIR"), "/../../gpu-build/include");
    let options = "-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent \
                   --cuda-gpu-arch=sm_89 --cuda-feature=+ptx85 -std=c++17 -w -fsyntax-only \
                   -D__GPU_TARGET_CPU__ -D__GPU_SOURCE_CUDA__ -D__GPU_CUDA_ARCH__=890 \
                   -Xclang -ast-dump -include gpu/detail/prelude.h -include cuda_fp4.h \
                   -include cuComplex.h -include cooperative_groups/scan.h /dev/null";
    let output = Command::new(clang.split(" (").next().unwrap_or(&clang))
        .args(["-isystem", headers])
        .args(options.split(' '))
        .output()?;
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let (mut names, mut is_public, mut function) = (BTreeSet::new(), false, None);
    let (tree, mut refused) = (String::from_utf8_lossy(&output.stdout), Vec::new());
    for line in tree.lines() {
        let node = line.trim_start_matches(['|', '`', '-', ' ']);
        let kind = node.split(' ').next().unwrap_or_default();
        if line.len() - node.len() == 2 {
            is_public = kind.starts_with("Function") || node.ends_with(" cooperative_groups");
            function = None;
        }
        if matches!(
            kind,
            "FunctionDecl" | "CXXMethodDecl" | "CXXConstructorDecl"
        ) {
            // The name comes before the quoted type.
            let head = node.split(" '").next().unwrap_or_default();
            let is_named = kind != "CXXConstructorDecl"
                && !head.contains(" operator")
                && !head.contains(" implicit ");
            function = head.rsplit(' ').next().filter(|_| is_named);
        } else if is_public && kind == "CUDADeviceAttr" && !node.ends_with("Implicit") {
            names.extend(function.map(String::from));
        } else if kind == "UnavailableAttr" {
            refused.extend(function);
        }
    }
    names.retain(|name| !refused.contains(&&**name));
    Ok(names)
}

#[test]
fn every_function_has_a_probe_or_a_reason() -> Result<()> {
    let sources: String = catalog::families().iter().map(source::of).collect();
    let called: BTreeSet<&str> = sources
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .collect();
    let declared = declared()?;
    let uncalled = declared
        .iter()
        .map(|name| &**name)
        .filter(|name| !called.contains(name));
    let excused = UNCOMPARED
        .iter()
        .flat_map(|(_, names)| names.split_whitespace());
    let (uncalled, excused): (BTreeSet<_>, BTreeSet<_>) = (uncalled.collect(), excused.collect());
    let missing = Vec::from_iter(uncalled.difference(&excused));
    assert!(
        missing.is_empty(),
        "these need a probe in src/catalog: {missing:?}"
    );
    let stale = Vec::from_iter(excused.difference(&uncalled));
    assert!(stale.is_empty(), "these need no excuse: {stale:?}");
    Ok(())
}
