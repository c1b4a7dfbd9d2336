// Spans, and the small functions of `cuda/cmath`, `cuda/bit` and `cuda/functional`.
#include <cuda/bit>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/array>
#include <cuda/std/span>

using u64 = unsigned long long;
#define KERNEL(name) extern "C" __global__ void name(u64* out, const u64* in)

KERNEL(arithmetic) {
  const unsigned int a = in[2 * threadIdx.x], b = in[2 * threadIdx.x + 1];
  const int start = b % 32, width = a % (33 - start);
  out += 9 * threadIdx.x;
  *out++ = cuda::ceil_div(a, b);
  *out++ = cuda::round_up(u64(a), b);
  *out++ = cuda::round_down(a, b);
  *out++ = cuda::ilog2(b);
  *out++ = cuda::bit_reverse(a);
  *out++ = cuda::bitfield_extract(a, start, width);
  *out++ = cuda::bitfield_insert(a, b, start, width);
  *out++ = cuda::maximum<>()(a, cuda::std::identity()(b));
  *out++ = cuda::proclaim_return_type<u64>([](u64 x) { return 2 * x; })(a);
}

__device__ u64 digits(cuda::std::span<const u64> values) {
  u64 number = 0;
  for (u64 value : values) number = 10 * number + value;
  return number;
}

// `in` has the numbers from 1 to 8.
KERNEL(spans) {
  const cuda::std::span<const u64> all(in, 8);
  u64 own[] = {4, 2};
  const cuda::std::array<u64, 3> array = {7, 8, 9};
  const auto middle = all.subspan<2, 4>();
  static_assert(sizeof middle == 8 && decltype(middle.subspan<1>())::extent == 3);
  static_assert(decltype(cuda::std::span(own))::extent == 2);
  *out++ = digits(all.first(3));
  *out++ = digits(all.last<2>());
  *out++ = digits(middle);
  *out++ = digits(all.subspan(5));
  *out++ = digits({in + 1, in + 3});
  *out++ = digits(own);
  *out++ = digits(array);
  *out++ = 100 * middle.front() + 10 * *middle.rbegin() + middle[1];
  *out++ = cuda::std::as_bytes(middle).size() + cuda::std::span<int>().empty();
}
