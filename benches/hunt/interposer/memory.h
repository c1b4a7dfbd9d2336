// Copies and compares device memory.
#pragma once

#include <cuda.h>

#include <cstddef>

namespace hunt {

// Ends the program if a call failed, since no later figure could be trusted.
void require(CUresult result, const char* call);
#define REQUIRE(call) ::hunt::require(call, #call)

class Copy {
 public:
  Copy(CUdeviceptr source, size_t bytes);
  Copy(const Copy&) = delete;
  ~Copy();
  CUdeviceptr address() const { return address_; }

 private:
  CUdeviceptr address_ = 0;
};

size_t count_differing_bytes(CUdeviceptr found, CUdeviceptr expected, size_t bytes);

// The worst error if the memory holds each of these types. It is relative to the size of the
// expected element plus the mean size of them all.
struct Errors {
  double f16, bf16, f32, f64;
};
Errors worst_errors(CUdeviceptr found, CUdeviceptr expected, size_t bytes);

// Keeps the GPU busy while the host queues a launch, so that events time the kernel alone.
void delay();

}  // namespace hunt
