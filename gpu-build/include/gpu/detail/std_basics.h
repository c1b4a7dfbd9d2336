// `std::plus` and its kin, and the iterators' traits. The whole of <functional> and <iterator>
// would take longer to parse than most kernels.
#pragma once

#if __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>
#include <bits/stl_iterator_base_types.h>
#else
#include <functional>
#include <iterator>
#endif

namespace __gpu {

// As `std::index_sequence`, which C++11 lacks.
template <class Index, Index... Indices>
struct Sequence {};
template <usize... Index>
using Indices = Sequence<usize, Index...>;
template <usize Count>
using indices_below = __make_integer_seq<Sequence, usize, Count>;

}  // namespace __gpu
