// Scans across a logical warp. A `total` combines all the inputs, without the initial value.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB {

template <class T, int Width = detail::default_width, int Architecture = 0>
class WarpScan {
  using Lanes = detail::Lanes<Width>;

 public:
  struct TempStorage {};

  __GPU_INLINE WarpScan(TempStorage&) {}

  __GPU_INLINE void InclusiveSum(T input, T& output) { InclusiveScan(input, output, Sum()); }
  __GPU_INLINE void InclusiveSum(T input, T& output, T& total) {
    InclusiveScan(input, output, Sum(), total);
  }
  __GPU_INLINE void ExclusiveSum(T input, T& output) { ExclusiveScan(input, output, T{}, Sum()); }
  __GPU_INLINE void ExclusiveSum(T input, T& output, T& total) {
    ExclusiveScan(input, output, T{}, Sum(), total);
  }

  template <class Operation>
  __GPU_INLINE void InclusiveScan(T input, T& output, Operation operation) {
    output = Lanes::inclusive_scan(input, operation);
  }
  template <class Operation>
  __GPU_INLINE void InclusiveScan(T input, T& output, Operation operation, T& total) {
    output = scan_with_total(input, operation, total);
  }
  template <class Operation>
  __GPU_INLINE void InclusiveScan(T input, T& output, T initial, Operation operation) {
    output = detail::apply(operation, initial, Lanes::inclusive_scan(input, operation));
  }
  template <class Operation>
  __GPU_INLINE void InclusiveScan(T input, T& output, T initial, Operation operation, T& total) {
    output = detail::apply(operation, initial, scan_with_total(input, operation, total));
  }

  // With no initial value, the first lane's output means nothing.
  template <class Operation>
  __GPU_INLINE void ExclusiveScan(T input, T& output, Operation operation) {
    output =
        Lanes::template to_exclusive<Operation>(Lanes::inclusive_scan(input, operation), input);
  }
  template <class Operation>
  __GPU_INLINE void ExclusiveScan(T input, T& output, Operation operation, T& total) {
    output =
        Lanes::template to_exclusive<Operation>(scan_with_total(input, operation, total), input);
  }
  template <class Operation>
  __GPU_INLINE void ExclusiveScan(T input, T& output, T initial, Operation operation) {
    T inclusive = input;
    Scan(input, inclusive, output, initial, operation);
  }
  template <class Operation>
  __GPU_INLINE void ExclusiveScan(T input, T& output, T initial, Operation operation, T& total) {
    T inclusive = input;
    InclusiveScan(input, inclusive, initial, operation, total);
    output = Lanes::template to_exclusive<Operation>(inclusive, input, initial);
  }

  template <class Operation>
  __GPU_INLINE void Scan(T input, T& inclusive, T& exclusive, Operation operation) {
    InclusiveScan(input, inclusive, operation);
    exclusive = Lanes::template to_exclusive<Operation>(inclusive, input);
  }
  template <class Operation>
  __GPU_INLINE void Scan(T input, T& inclusive, T& exclusive, T initial, Operation operation) {
    InclusiveScan(input, inclusive, initial, operation);
    exclusive = Lanes::template to_exclusive<Operation>(inclusive, input, initial);
  }

  __GPU_INLINE T Broadcast(T input, unsigned from_lane) {
    return Lanes::broadcast(input, from_lane);
  }

 private:
  template <class Operation>
  static __GPU_INLINE T scan_with_total(T input, Operation& operation, T& total) {
    const T inclusive = Lanes::inclusive_scan(input, operation);
    total = Lanes::broadcast(inclusive, Lanes::count() - 1);
    return inclusive;
  }
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
