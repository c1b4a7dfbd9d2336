// Thrust inside a kernel. nvcc builds this too, against the real library.
//
// A kernel's name ends in its block's size. It takes random words and a number that sets its size.
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out, int size)

using thrust::seq;
using namespace thrust::placeholders;

// Appends sorted keys, their first places, and what the algorithms for sorted ranges make of them.
KERNEL(sorting_1) {
  const int n = 7 * size - 7;
  unsigned *keys = out + 1, *places = keys + n;
  *out = size;
  thrust::transform(seq, in, in + n, keys, _1 % 50u);
  thrust::sequence(thrust::device, places, places + n);
  thrust::stable_sort_by_key(seq, keys, places, places, thrust::greater<unsigned>());
  out = places + n;

  const auto rising = thrust::make_reverse_iterator(places);
  const auto range = thrust::equal_range(seq, rising, rising + n, 20u);
  *out++ = range.first - rising;
  *out++ = range.second - rising;
  const thrust::counting_iterator<unsigned> numbers(10);
  out = thrust::set_symmetric_difference(seq, rising, rising + n, numbers, numbers + 20, out);
  const auto ends =
      thrust::reduce_by_key(seq, keys, places, thrust::make_constant_iterator(1u), out, out + 50);
  ends.second[0] = ends.first - out;
}

struct IsOdd {
  __device__ bool operator()(unsigned word) const { return word % 2; }
};

KERNEL(sequences_1) {
  const int n = 7 * size - 7;
  thrust::copy(seq, in, in + n, out);
  out[n] = thrust::stable_partition(seq, out, out + n, IsOdd()) - out;
  out += n + 1;

  const auto digits = thrust::make_transform_iterator(in, [](unsigned word) { return word % 3; });
  out = thrust::exclusive_scan_by_key(seq, digits, digits + n, in, out, 5u);
  out = thrust::unique_copy(seq, digits, digits + n, out);
  const auto extremes = thrust::minmax_element(seq, digits, digits + n);
  *out++ = extremes.first - digits;
  *out++ = extremes.second - digits;

  const auto picked = thrust::make_permutation_iterator(in, digits);
  *out++ = thrust::reduce(seq, picked, picked + n, 1u, _1 * 3u + _2);

  // Sorts two arrays as one of pairs.
  thrust::copy_n(seq, digits, n, out);
  thrust::copy_n(seq, in, n, out + n);
  const auto both = thrust::make_zip_iterator(thrust::make_tuple(out, out + n));
  thrust::sort(seq, both, both + n);
}

KERNEL(tuples_32) {
  const unsigned a = in[threadIdx.x] % 2, b = in[threadIdx.x + 32] % 2;
  out += 4 * threadIdx.x;
  thrust::tuple<unsigned char, unsigned> tuple;
  tuple = thrust::make_pair(a, b);
  thrust::tie(out[0], out[1]) = tuple;
  auto left = thrust::make_tuple(thrust::tie(out[0])),
       right = thrust::make_tuple(thrust::tie(out[1]));
  left.swap(right);
  auto [first, second] = thrust::make_pair(a + 5, 0.5f);
  thrust::get<0>(tuple) += 1;
  out[2] = first + 10 * second + 100 * thrust::get<0>(tuple);
  out[3] = (tuple < thrust::make_tuple(1, 1)) +
           2 * (thrust::make_pair(a, b) >= thrust::make_pair(1u, 0u));
}

KERNEL(random_32) {
  out += 4 * threadIdx.x;
  thrust::default_random_engine engine(in[threadIdx.x]);
  engine.discard(threadIdx.x * size);
  out[0] = engine();
  out[1] = thrust::uniform_int_distribution<int>(3, 12)(engine);
  out[2] = __float_as_uint(thrust::uniform_real_distribution<float>(0, 4)(engine));
  out[3] = __float2int_rd(thrust::normal_distribution<float>(0, 1)(engine));
}

// The larger `size % 4` is, the smaller are the operands.
KERNEL(complex_64) {
  using Complex = thrust::complex<float>;
  const auto part = [&](int i) {
    return ldexpf(int(in[4 * threadIdx.x + i] >> 8) - (1 << 23), -20 - size % 4);
  };
  const Complex z(part(0), part(1)), w(part(2), part(3));
  const Complex results[] = {z * w + 2.0f, z / w,   1 / z - conj(w), Complex(abs(z), arg(z)),
                             sqrt(z),      exp(z),  log(z),          pow(z, w / 4.0f),
                             sin(z),       cosh(z), tan(z),          asin(z),
                             acos(z),      atan(z), asinh(z),        acosh(z)};
  for (int i = 0; i < 16; ++i) reinterpret_cast<Complex*>(out)[16 * threadIdx.x + i] = results[i];
}
