// A pointer with a length, whose indexing is checked.
#pragma once

namespace __gpu {

// An index that remembers where it was written: `operator[]` cannot have default arguments.
struct Index {
  usize value;
  const char* file;
  const char* function;
  u32 line;

  template <class T, enable_if<__is_convertible(T, usize) && !__is_floating_point(T)> = 0>
  __GPU_INLINE Index(T value, const char* file = __builtin_FILE(),
                     const char* function = __builtin_FUNCTION(), u32 line = __builtin_LINE())
      : value(value), file(file), function(function), line(line) {}

  __GPU_INLINE usize require(bool in_range, usize length) const {
    if (__builtin_expect(!in_range, false))
      fail(Failure::span_index, file, line, function, nullptr, value, length);
    return value;
  }
};

}  // namespace __gpu

namespace gpu {

/// As a kernel's parameter, this takes a buffer or a view from Rust. An index or a part that is
/// out of range ends the thread, and the launch gives an error with the file and line.
template <class T>
class span {
 public:
  using element_type = T;

  span() = default;
  __host__ __device__ constexpr span(T* data, size_t size) : data_(data), size_(size) {}
  template <size_t Size>
  __host__ __device__ constexpr span(T (&array)[Size]) : span(array, Size) {}
  template <class U, __gpu::enable_if<__is_same(T, const U)> = 0>
  __host__ __device__ constexpr span(span<U> other) : span(other.data(), other.size()) {}

  __GPU_HOST_INLINE constexpr size_t size() const { return size_; }
  __GPU_HOST_INLINE constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  __GPU_HOST_INLINE constexpr bool empty() const { return size_ == 0; }

  /// Nothing checks what is done with these.
  __GPU_HOST_INLINE constexpr T* data() const { return data_; }
  __GPU_HOST_INLINE constexpr T* begin() const { return data_; }
  __GPU_HOST_INLINE constexpr T* end() const { return data_ + size_; }

  __GPU_INLINE T& operator[](__gpu::Index index) const {
    return data_[index.require(index.value < size_, size_)];
  }

  __GPU_INLINE span first(__gpu::Index count) const { return {data_, bounded(count)}; }
  __GPU_INLINE span last(__gpu::Index count) const {
    return {data_ + (size_ - bounded(count)), count.value};
  }
  __GPU_INLINE span subspan(__gpu::Index offset) const {
    return {data_ + bounded(offset), size_ - offset.value};
  }
  __GPU_INLINE span subspan(__gpu::Index offset, __gpu::Index count) const {
    return subspan(offset).first(count);
  }

 private:
  __GPU_INLINE size_t bounded(__gpu::Index count) const {
    return count.require(count.value <= size_, size_);
  }

  T* data_;
  size_t size_;
};

}  // namespace gpu
