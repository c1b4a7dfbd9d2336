// CUDA's arrays, texture objects and surface objects.
#pragma once

#include "model.h"

struct ArrayDescription {
  size_t width, height, depth;
  unsigned format, channels, flags;
};

struct Resource {
  enum { array, mipmap, linear, pitched } kind;
  char* memory;
  unsigned format, channels;
  size_t sizes[3];
};

struct Sampling {
  int address[3], filter;
  unsigned flags;
};

struct BoxCopy {
  struct End {
    size_t start[3], level;
    enum { array = 3, unified } kind;
    char *host, *address, *in_array, *reserved;
    size_t row_bytes, rows;
  } from, to;
  size_t size[3];
};

// The levels of each mipmap, and the array or the mipmap of each object.
static auto& parts = *new std::multimap<char*, char*>;

inline size_t texel_bytes(unsigned format, unsigned channels) {
  const std::map<unsigned, size_t> bytes = {{1, 1}, {2, 2},  {3, 4},  {8, 1},
                                            {9, 2}, {10, 4}, {16, 2}, {32, 4}};
  return bytes.at(format) * channels;
}

inline int create_array(char** out, const ArrayDescription& it, int level = 0) {
  const auto side = [&](size_t size) { return std::max<size_t>(size >> level, 1); };
  const bool is_volume = !(it.flags & 5);
  const size_t bytes = side(it.width) * side(it.height) * (is_volume ? side(it.depth) : it.depth) *
                       texel_bytes(it.format, it.channels);
  for (size_t number : {it.width, it.height, it.depth, size_t(it.flags)})
    note(std::to_string(number));
  return allocate(out, bytes);
}

inline int create_mipmap(char** out, const ArrayDescription& description, unsigned levels) {
  *out = create(Kind::memory);
  for (unsigned index = 0; index < levels; ++index) {
    char* level;
    require(create_array(&level, description, index) == success, "a mipmap with no room");
    parts.emplace(*out, level);
  }
  return success;
}

inline char* mipmap_level(char* mipmap, unsigned index) {
  require(index < parts.count(mipmap), "no such level");
  return std::next(parts.lower_bound(mipmap), index)->second;
}

inline void destroy_array(char* array) {
  for (auto& [owner, part] : parts)
    require(part != array || model.objects.at(owner)->kind != Kind::image_object,
            "an array in use");
  for (auto level = parts.find(array); level != parts.end(); level = parts.find(array)) {
    destroy_array(level->second);
    parts.erase(level);
  }
  destroy(Kind::memory, array);
}

inline int create_image_object(char** out, const Resource& resource) {
  const size_t* sizes = resource.sizes;
  *out = create(Kind::image_object);
  if (resource.kind == Resource::linear) {
    require(is_ours(resource.memory, sizes[0]), "a texture beyond its memory");
  } else if (resource.kind == Resource::pitched) {
    const size_t row_bytes = sizes[0] * texel_bytes(resource.format, resource.channels);
    require(sizes[2] % 32 == 0 && row_bytes <= sizes[2], "a bad pitch");
    require(is_ours(resource.memory, (sizes[1] - 1) * sizes[2] + row_bytes), "rows beyond memory");
  } else {
    find_here(Kind::memory, resource.memory);
    require((resource.kind == Resource::mipmap) == (parts.count(resource.memory) > 0),
            "the other kind of array");
    parts.emplace(*out, resource.memory);
  }
  return success;
}

inline void destroy_image_object(char* object) {
  find_here(Kind::image_object, object);
  parts.erase(object);
  destroy(Kind::image_object, object);
}

inline int copy_box(const BoxCopy& box, char* stream) {
  const size_t bytes = box.size[0] * box.size[1] * box.size[2];
  const auto start = [&](const BoxCopy::End& end) {
    if (end.kind == BoxCopy::End::array) {
      require(find_here(Kind::memory, end.in_array).bytes.size() == bytes, "part of an array");
      return end.in_array;
    }
    require(end.row_bytes == box.size[0] && end.rows == box.size[1], "gaps between rows");
    require(is_ours(end.address, bytes), "a copy outside any allocation");
    return end.address;
  };
  return copy(start(box.to), start(box.from), bytes, stream);
}
