// `cuda::std` is the standard library: clang lets a kernel call whatever is constexpr there.
#pragma once

// Only a header that the user's copy lacks can lead here. The two would define the same names.
#if __has_include(<cuda/std/detail/__config>)
#error "the libcu++ under `include` lacks this header, and gpu-build's own cannot be mixed with it"
#endif

namespace cuda::std {
using namespace ::std;
}
