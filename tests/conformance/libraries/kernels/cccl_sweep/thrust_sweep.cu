// Thrust's other algorithms and iterators. benches/nvcc compares these with the real library's.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_ptr.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/generate.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/swap.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/uninitialized_fill.h>
#include <thrust/unique.h>
#include <thrust/zip_function.h>

using namespace thrust;

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2; }
};
struct Weigh {
  __host__ __device__ int operator()(int a, int b) const { return (a * 3 + b) % 1009; }
};
struct Assign {
  __host__ __device__ void operator()(int& to, int from) const { to = from + 1; }
};

// Each line starts from the same `a` and `b`, which have `n` small numbers each, and from zeros in
// `c`. All three are results, and so is the line's value.
#define LINE(...)                                                     \
  {                                                                   \
    int *a = (int*)out + 1, *b = a + n, *c = b + n, *end = a + n;     \
    for (int i = 0; i < 2 * n; ++i) a[i] = in[i] % 5;                 \
    *out = (__VA_ARGS__);                                             \
    out += 6 * n + 2;                                                 \
  }
#define KERNEL(name, ...)                                                        \
  extern "C" __global__ void name(const unsigned* in, unsigned* out, int size) { \
    const int n = 2 * size - 2;                                                  \
    *out++ = size;                                                               \
    __VA_ARGS__                                                                  \
  }

// clang-format off
KERNEL(searching_1,
  LINE(find(seq, a, end, 3) - a)
  LINE(find_if_not(seq, a, end, IsOdd()) - a)
  LINE(all_of(seq, a, end, IsOdd()) + 2 * any_of(seq, a, end, IsOdd()) + 4 * none_of(seq, a, end, IsOdd()))
  LINE(count(seq, a, end, 2) + 100 * count_if(device, a, end, IsOdd()))
  LINE(mismatch(seq, a, end, b, less_equal<int>()).second - b + 100 * equal(seq, a, end, a))
  LINE(max_element(seq, a, end, greater<int>()) - a + 100 * (max_element(seq, a, end) - a))
  LINE(is_sorted_until(seq, a, end) - a + 100 * is_partitioned(seq, a, end, IsOdd()))
  LINE(sort(seq, a, end), lower_bound(seq, a, end, b, c, c), upper_bound(seq, a, end, b, c, c + n),
       binary_search(seq, a, end, b, c, c + 2 * n), binary_search(seq, a, end, 2, less<int>()))
)

KERNEL(transforming_1,
  LINE(for_each_n(seq, make_zip_iterator(c, a), n, make_zip_function(Assign())), 0)
  LINE(fill(seq, a, end, 9), fill_n(seq, c, n / 2, 8) - c)
  LINE(generate(seq, a, end, minstd_rand0(size)), tabulate(seq, b, c, square<int>()), sequence(seq, c, c + n, 4, -3), 0)
  LINE(transform(seq, a, end, b, make_transform_output_iterator(c, negate<int>()), Weigh()) - make_transform_output_iterator(c, negate<int>()))
  LINE(transform_if(seq, a, end, c, negate<int>(), IsOdd()), transform_if(seq, a, end, b, c + n, negate<int>(), IsOdd()),
       transform_if(seq, a, end, b, b, c + 2 * n, Weigh(), IsOdd()) - c)
  LINE(replace_copy(seq, a, end, c, 1, 7), replace_if(seq, a, end, b, IsOdd(), 8), replace(seq, b, c, 2, 9), 0)
  LINE(gather(seq, a, end, counting_iterator<int>(10), c), gather_if(seq, a, end, b, counting_iterator<int>(20), c + n) - c)
  LINE(sequence(seq, b, c), reverse(seq, b, c), scatter(seq, a, end, b, c), scatter_if(seq, b, c, b, a, c + n), 0)
  LINE(reverse_copy(seq, a, end, c), uninitialized_fill(seq, c + n, c + 2 * n, 3), swap_ranges(seq, a, end, b) - a)
  LINE(raw_pointer_cast(copy(seq, device_pointer_cast(a), device_pointer_cast(end), device_ptr<int>(c))) - c)
)

KERNEL(folding_1,
  LINE(reduce(seq, a, end) + 1000 * transform_reduce(seq, a, end, square<int>(), 2, Weigh()))
  LINE(inner_product(seq, a, end, b, 1) + 1000 * inner_product(seq, a, end, b, 1, Weigh(), maximum<int>()))
  LINE(inclusive_scan(seq, a, end, a, Weigh()), exclusive_scan(seq, b, c, c, 7, Weigh()), exclusive_scan(seq, b, c, b) - a)
  LINE(transform_inclusive_scan(seq, a, end, c, square<int>(), Weigh()), transform_exclusive_scan(seq, a, end, a, square<int>(), 3, Weigh()) - a)
  LINE(inclusive_scan_by_key(seq, a, end, b, c, equal_to<int>(), Weigh()), exclusive_scan_by_key(seq, a, end, b, b) - a)
  LINE(reduce_by_key(seq, a, end, b, make_discard_iterator(), c, equal_to<int>(), Weigh()).second - c)
  LINE(adjacent_difference(seq, a, end, c, Weigh()), adjacent_difference(seq, a, end, a) - a)
)

KERNEL(filtering_1,
  LINE(copy_if(seq, a, end, b, copy_if(seq, a, end, c, IsOdd()), IsOdd()) - c)
  LINE(remove_copy_if(seq, a, end, b, remove_copy(seq, a, end, c, 1), IsOdd()) - c)
  LINE(remove_if(seq, a, end, IsOdd()) - a + 100 * (remove(seq, b, c, 1) - b))
  LINE(unique_count(seq, a, end) + 100 * (unique(seq, b, c) - b))
  LINE(unique_by_key(seq, a, end, b).second - b)
  LINE(partition_copy(seq, a, end, b, c, c + n, IsOdd()).second - c)
  LINE(*c = partition(seq, a, end, IsOdd()) - a, partition_point(seq, a, end, IsOdd()) - a)
  LINE(stable_partition(seq, a, end, b, IsOdd()) - a)
)

KERNEL(merging_1,
  LINE(sort(seq, a, end), stable_sort(seq, b, c), merge(seq, a, end, b, c, c) - c)
  LINE(sort(seq, a, end), sort(seq, b, c), merge_by_key(seq, a, end, b, c, counting_iterator<int>(0), constant_iterator<int>(-1), c, c + 2 * n).first - c)
  LINE(sort(seq, a, end), sort(seq, b, c), set_difference(seq, a, end, b, c, set_intersection(seq, a, end, b, c, set_union(seq, a, end, b, c, c))) - c)
  LINE(sort_by_key(seq, a, end, b), is_sorted(seq, a, end))
)
// clang-format on

extern "C" __global__ void distributions_256(const unsigned* in, unsigned* out, int size) {
  minstd_rand engine(in[threadIdx.x]);
  engine.discard(1ull * in[threadIdx.x + 1] << size % 32);
  out[threadIdx.x] = uniform_int_distribution<int>(-5, 1000)(engine);
  // A range of 4 gives the same bits whether or not a device fuses the multiplication.
  out[threadIdx.x + 256] = __float_as_uint(uniform_real_distribution<float>(-1, 3)(engine));
  out[threadIdx.x + 512] = __double2loint(uniform_real_distribution<double>(-1, 3)(engine));
  out[threadIdx.x + 768] = int(normal_distribution<double>(1, 1000)(engine));
}
