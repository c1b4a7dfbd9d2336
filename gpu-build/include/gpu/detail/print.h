// Printing without a format.
#pragma once

namespace gpu {

/// Prints the values with a space between them, and ends the line. The line is never split.
template <class... T>
__GPU_INLINE void println(T... values) __GPU_CHECK_PRINT_COUNT(sizeof...(T)) {
  __gpu::Value packed[sizeof...(T) + (sizeof...(T) == 0)] = {__gpu::to_value(values)...};
  __gpu::write_message(__gpu::channel(), __gpu::Message::println, packed, sizeof...(T));
}

}  // namespace gpu
