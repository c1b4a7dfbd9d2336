// The algorithms that host code launches. They take any arguments, since host code is left out.
// A kernel that calls one is left out too.
#pragma once

#include "../hide_macros.inc"

#include "types.h"

#define __GPU_CUB_LAUNCH(name, ...)                                   \
  template <__VA_ARGS__ class... Explicit, class... Arguments>        \
  static __GPU_HOST_INLINE __GPU_CUB_ERROR name(Arguments&&...) {     \
    __gpu_unsupported("one of CUB's Device algorithms, in a kernel"); \
    return {};                                                        \
  }

namespace __GPU_CUB {

struct DeviceAdjacentDifference {
  __GPU_CUB_LAUNCH(SubtractLeft)
  __GPU_CUB_LAUNCH(SubtractLeftCopy)
  __GPU_CUB_LAUNCH(SubtractRight)
  __GPU_CUB_LAUNCH(SubtractRightCopy)
};

struct DeviceCopy {
  __GPU_CUB_LAUNCH(Batched)
};

struct DeviceFor {
  __GPU_CUB_LAUNCH(Bulk)
  __GPU_CUB_LAUNCH(ForEach)
  __GPU_CUB_LAUNCH(ForEachN)
  __GPU_CUB_LAUNCH(ForEachCopy)
  __GPU_CUB_LAUNCH(ForEachCopyN)
  __GPU_CUB_LAUNCH(ForEachInExtents)
};

struct DeviceHistogram {
  __GPU_CUB_LAUNCH(HistogramEven)
  __GPU_CUB_LAUNCH(HistogramRange)
  __GPU_CUB_LAUNCH(MultiHistogramEven, int Channels, int ActiveChannels, )
  __GPU_CUB_LAUNCH(MultiHistogramRange, int Channels, int ActiveChannels, )
};

struct DeviceMemcpy {
  __GPU_CUB_LAUNCH(Batched)
};

struct DeviceMerge {
  __GPU_CUB_LAUNCH(MergeKeys)
  __GPU_CUB_LAUNCH(MergePairs)
};

struct DeviceMergeSort {
  __GPU_CUB_LAUNCH(SortKeys)
  __GPU_CUB_LAUNCH(SortKeysCopy)
  __GPU_CUB_LAUNCH(SortPairs)
  __GPU_CUB_LAUNCH(SortPairsCopy)
  __GPU_CUB_LAUNCH(StableSortKeys)
  __GPU_CUB_LAUNCH(StableSortKeysCopy)
  __GPU_CUB_LAUNCH(StableSortPairs)
};

struct DevicePartition {
  __GPU_CUB_LAUNCH(Flagged)
  __GPU_CUB_LAUNCH(If)
};

struct DeviceRadixSort {
  __GPU_CUB_LAUNCH(SortKeys)
  __GPU_CUB_LAUNCH(SortKeysDescending)
  __GPU_CUB_LAUNCH(SortPairs)
  __GPU_CUB_LAUNCH(SortPairsDescending)
};

struct DeviceReduce {
  __GPU_CUB_LAUNCH(Reduce)
  __GPU_CUB_LAUNCH(Sum)
  __GPU_CUB_LAUNCH(Min)
  __GPU_CUB_LAUNCH(Max)
  __GPU_CUB_LAUNCH(ArgMin)
  __GPU_CUB_LAUNCH(ArgMax)
  __GPU_CUB_LAUNCH(ReduceByKey)
  __GPU_CUB_LAUNCH(TransformReduce)
};

struct DeviceRunLengthEncode {
  __GPU_CUB_LAUNCH(Encode)
  __GPU_CUB_LAUNCH(NonTrivialRuns)
};

struct DeviceScan {
  __GPU_CUB_LAUNCH(ExclusiveSum)
  __GPU_CUB_LAUNCH(ExclusiveScan)
  __GPU_CUB_LAUNCH(InclusiveSum)
  __GPU_CUB_LAUNCH(InclusiveScan)
  __GPU_CUB_LAUNCH(InclusiveScanInit)
  __GPU_CUB_LAUNCH(ExclusiveSumByKey)
  __GPU_CUB_LAUNCH(ExclusiveScanByKey)
  __GPU_CUB_LAUNCH(InclusiveSumByKey)
  __GPU_CUB_LAUNCH(InclusiveScanByKey)
};

struct DeviceSegmentedRadixSort {
  __GPU_CUB_LAUNCH(SortKeys)
  __GPU_CUB_LAUNCH(SortKeysDescending)
  __GPU_CUB_LAUNCH(SortPairs)
  __GPU_CUB_LAUNCH(SortPairsDescending)
};

struct DeviceSegmentedReduce {
  __GPU_CUB_LAUNCH(Reduce)
  __GPU_CUB_LAUNCH(Sum)
  __GPU_CUB_LAUNCH(Min)
  __GPU_CUB_LAUNCH(Max)
  __GPU_CUB_LAUNCH(ArgMin)
  __GPU_CUB_LAUNCH(ArgMax)
};

struct DeviceSegmentedSort {
  __GPU_CUB_LAUNCH(SortKeys)
  __GPU_CUB_LAUNCH(SortKeysDescending)
  __GPU_CUB_LAUNCH(SortPairs)
  __GPU_CUB_LAUNCH(SortPairsDescending)
  __GPU_CUB_LAUNCH(StableSortKeys)
  __GPU_CUB_LAUNCH(StableSortKeysDescending)
  __GPU_CUB_LAUNCH(StableSortPairs)
  __GPU_CUB_LAUNCH(StableSortPairsDescending)
};

struct DeviceSelect {
  __GPU_CUB_LAUNCH(Flagged)
  __GPU_CUB_LAUNCH(FlaggedIf)
  __GPU_CUB_LAUNCH(If)
  __GPU_CUB_LAUNCH(Unique)
  __GPU_CUB_LAUNCH(UniqueByKey)
};

struct DeviceSpmv {
  __GPU_CUB_LAUNCH(CsrMV)
};

struct DeviceTransform {
  __GPU_CUB_LAUNCH(Transform)
  __GPU_CUB_LAUNCH(TransformStableArgumentAddresses)
};

struct CachingDeviceAllocator {
  template <class... Arguments>
  __host__ CachingDeviceAllocator(Arguments...) {}
  static constexpr __gpu::HostFunction<__GPU_CUB_ERROR> DeviceAllocate{}, DeviceFree{},
      FreeAllCached{}, SetMaxCachedBytes{};
};

}  // namespace __GPU_CUB

#undef __GPU_CUB_LAUNCH

#include "../restore_macros.inc"
