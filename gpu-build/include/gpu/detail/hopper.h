// The intrinsics that came with sm_90. Like inline PTX, they cost a kernel the older architectures.
#pragma once

// Programmatic dependent launch. On other targets, and before sm_90, a launch starts only once the
// one before it has ended, so there is nothing to announce or to wait for.
__GPU_FUNCTION void cudaTriggerProgrammaticLaunchCompletion() {
#ifdef __GPU_TARGET_NVPTX__
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__GPU_FUNCTION void cudaGridDependencySynchronize() {
#ifdef __GPU_TARGET_NVPTX__
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#ifdef __GPU_TARGET_NVPTX__
#define __GPU_IS_IN_SPACE(name, space)                                      \
  __GPU_FUNCTION unsigned int name(const void* pointer) {                   \
    unsigned int answer;                                                    \
    asm("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }" \
        : "=r"(answer)                                                      \
        : "l"(pointer));                                                    \
    return answer;                                                          \
  }
__GPU_IS_IN_SPACE(__isGridConstant, "param")
__GPU_IS_IN_SPACE(__isCtaShared, "shared::cta")
__GPU_IS_IN_SPACE(__isClusterShared, "shared::cluster")
#undef __GPU_IS_IN_SPACE
#else
// A thread has a copy of such a parameter, in local memory.
__GPU_FUNCTION unsigned int __isGridConstant(const void*) { return 0; }
// Each block is a cluster of its own.
__GPU_FUNCTION unsigned int __isCtaShared(const void* pointer) { return __isShared(pointer); }
__GPU_FUNCTION unsigned int __isClusterShared(const void* pointer) { return __isShared(pointer); }
#endif

// Clusters. Other targets leave out the kernels that reach these.
#ifdef __GPU_TARGET_NVPTX__
#define __GPU_CLUSTER_ASM(...) asm __VA_ARGS__
#else
#define __GPU_CLUSTER_ASM(...) __gpu_unsupported("an operation on a cluster of blocks")
#endif

#define __GPU_CLUSTER_NUMBER(name, source)                          \
  __GPU_FUNCTION unsigned int name() {                              \
    unsigned int value = 0;                                         \
    __GPU_CLUSTER_ASM(("mov.u32 %0, %%" source ";" : "=r"(value))); \
    return value;                                                   \
  }
__GPU_CLUSTER_NUMBER(__clusterRelativeBlockRank, "cluster_ctarank")
__GPU_CLUSTER_NUMBER(__clusterSizeInBlocks, "cluster_nctarank")
#undef __GPU_CLUSTER_NUMBER

#define __GPU_CLUSTER_AXES(name, source)                                \
  __GPU_FUNCTION dim3 name() {                                          \
    dim3 value;                                                         \
    __GPU_CLUSTER_ASM(("mov.u32 %0, %%" source ".x;" : "=r"(value.x))); \
    __GPU_CLUSTER_ASM(("mov.u32 %0, %%" source ".y;" : "=r"(value.y))); \
    __GPU_CLUSTER_ASM(("mov.u32 %0, %%" source ".z;" : "=r"(value.z))); \
    return value;                                                       \
  }
__GPU_CLUSTER_AXES(__clusterDim, "cluster_nctaid")
__GPU_CLUSTER_AXES(__clusterRelativeBlockIdx, "cluster_ctaid")
__GPU_CLUSTER_AXES(__clusterGridDimInClusters, "nclusterid")
__GPU_CLUSTER_AXES(__clusterIdx, "clusterid")
#undef __GPU_CLUSTER_AXES

__GPU_FUNCTION unsigned int __clusterDimIsSpecified() {
  unsigned int answer = 0;
  __GPU_CLUSTER_ASM((
      "{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(answer)));
  return answer;
}

__GPU_FUNCTION void* __cluster_map_shared_rank(const void* pointer, unsigned int rank) {
  void* mapped = nullptr;
  __GPU_CLUSTER_ASM(("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank)));
  return mapped;
}

__GPU_FUNCTION unsigned int __cluster_query_shared_rank(const void* pointer) {
  unsigned int rank = 0;
  __GPU_CLUSTER_ASM(("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer)));
  return rank;
}

#define __GPU_CLUSTER_ORDER(name, instruction) \
  __GPU_FUNCTION void name() { __GPU_CLUSTER_ASM(volatile(instruction :: : "memory")); }
__GPU_CLUSTER_ORDER(__cluster_barrier_arrive, "barrier.cluster.arrive;")
__GPU_CLUSTER_ORDER(__cluster_barrier_arrive_relaxed, "barrier.cluster.arrive.relaxed;")
__GPU_CLUSTER_ORDER(__cluster_barrier_wait, "barrier.cluster.wait;")
__GPU_CLUSTER_ORDER(__threadfence_cluster, "fence.sc.cluster;")
#undef __GPU_CLUSTER_ORDER
#undef __GPU_CLUSTER_ASM
