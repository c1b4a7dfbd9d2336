// A driver without a GPU. It keeps memory on the host, runs no kernel, logs what it is asked, and
// aborts on any use that a real driver would not allow.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

enum Status {
  success = 0,
  out_of_memory = 2,
  no_device = 100,
  no_binary = 209,
  unsupported_ptx = 222,
  not_ready = 600,
  invalid_cluster_size = 912,
  unknown = 999,
};

enum class Kind { memory, stream, event, module, graph, image_object };

struct Object {
  Kind kind;
  int device;
  std::vector<char> bytes;  // Memory, or a module's one variable.
  bool is_capturing = false;
  std::vector<std::function<void()>> work;  // Of a capture or a graph.
  std::shared_ptr<bool> is_stream_alive;    // Of a stream, and of the events recorded on it.
};

struct Function {
  std::string name;
  int device;
  int dynamic_shared_bytes = 48 << 10;
  bool allows_large_clusters = false;
};

struct Model {
  std::mutex mutex;
  std::vector<std::string> gpus;
  std::map<std::string, long> settings = {{"memory", 1 << 30}, {"block_threads", 1024}};
  std::vector<int> argument_sizes;
  std::map<char*, Object*> objects;
  std::map<int, char*> null_streams;
  std::map<std::string, Function> functions;
  std::string log;
  long calls = 0;
};

// Not `inline`, which would make the CUDA copy and the HIP copy of this library share them.
static Model& model = *new Model;
static thread_local int current_device = -1;

inline void require(bool condition, const char* rule) {
  if (condition) return;
  fprintf(stderr, "the driver was misused: %s\n%s", rule, model.log.c_str());
  abort();
}

inline void note(const std::string& text) { model.log.insert(model.log.size() - 1, " " + text); }

// Logs a call, and returns its injected failure if it has one.
inline int enter(const char* function) {
  model.log += function + std::string("\n");
  if (long status = model.settings["fault"]) return status;
  return ++model.calls == model.settings["failing_call"] ? unknown : success;
}

inline char* create(Kind kind, size_t bytes = 1) {
  require(current_device >= 0, "no device is current");
  auto* object = new Object{kind,
                            current_device,
                            std::vector<char>(bytes, '\xcd'),
                            false,
                            {},
                            std::make_shared<bool>(true)};
  model.objects[object->bytes.data()] = object;
  return object->bytes.data();
}

inline Object& find(Kind kind, char* handle) {
  if (kind == Kind::stream && !handle) {
    char*& stream = model.null_streams[current_device];
    handle = stream ? stream : stream = create(Kind::stream);
  }
  auto found = model.objects.find(handle);
  require(found != model.objects.end() && found->second->kind == kind, "a dead handle");
  return *found->second;
}

inline Object& find_here(Kind kind, char* handle) {
  Object& object = find(kind, handle);
  require(object.device == current_device, "another device is current");
  return object;
}

// HIP 6.0 to 6.3 read an event's stream to learn whether it is being captured.
inline void ask_hip_event(char* event) {
  require(*find(Kind::event, event).is_stream_alive, "an event of a destroyed stream");
}

inline int destroy(Kind kind, char* handle) {
  if (kind == Kind::stream) *find(kind, handle).is_stream_alive = false;
  bool needs_context = kind == Kind::memory || kind == Kind::module;
  delete &(needs_context ? find_here(kind, handle) : find(kind, handle));
  model.objects.erase(handle);
  return success;
}

inline bool is_ours(const char* address, size_t bytes) {
  auto after = model.objects.upper_bound(const_cast<char*>(address));
  if (after == model.objects.begin()) return false;
  const std::vector<char>& memory = (--after)->second->bytes;
  return address + bytes <= memory.data() + memory.size();
}

inline long free_memory() {
  long free = model.settings["memory"];
  for (auto& [address, object] : model.objects)
    if (object->kind == Kind::memory && object->device == current_device)
      free -= object->bytes.size();
  return free;
}

inline int allocate(char** address, size_t bytes) {
  if (bytes > size_t(free_memory())) return out_of_memory;
  *address = create(Kind::memory, bytes);
  return success;
}

inline int run(char* stream, std::function<void()> work) {
  Object& object = find_here(Kind::stream, stream);
  object.is_capturing ? object.work.push_back(work) : work();
  return success;
}

inline int copy(char* to, const char* from, size_t bytes, char* stream) {
  require(is_ours(to, bytes) || is_ours(from, bytes), "a copy outside any allocation");
  return run(stream, [=] { memcpy(to, from, bytes); });
}

template <class Word>
int fill(Word* to, Word word, size_t count, char* stream) {
  require(uintptr_t(to) % sizeof word == 0, "a misaligned fill");
  require(is_ours(reinterpret_cast<char*>(to), count * sizeof word), "a fill out of bounds");
  return run(stream, [=] { std::fill_n(to, count, word); });
}

inline int architecture(int device) { return atoi(model.gpus.at(device).c_str() + strlen("sm_")); }

inline int check_ptx(const char* text) {
  int major = 0, minor = 0, target = 0;
  sscanf(strstr(text, ".version"), ".version %d.%d", &major, &minor);
  sscanf(strstr(text, ".target"), ".target sm_%d", &target);
  note("PTX sm_" + std::to_string(target));
  if ((major + 4) * 1000 + minor * 10 > model.settings["version"]) return unsupported_ptx;
  return target > architecture(current_device) ? no_binary : success;
}

inline int check_code_object(const char* elf) {
  uint64_t section_table;
  memcpy(&section_table, elf + 40, sizeof section_table);
  std::string target = "amdgcn-amd-amdhsa--" + model.gpus.at(current_device);
  note(model.gpus.at(current_device));
  return memmem(elf, section_table, target.data(), target.size()) ? success : no_binary;
}

// Every cubin is refused, so that the tests run alike with and without ptxas.
inline int load(char** module, const char* image, bool is_hip) {
  bool is_elf = !strncmp(image, "\177ELF", 4);
  if (is_elf && !is_hip) note("cubin");
  int status = is_hip ? check_code_object(image) : is_elf ? no_binary : check_ptx(image);
  if (status == success) *module = create(Kind::module, sizeof(int));
  return status;
}

inline std::string hex(const void* start, int size) {
  std::string text;
  for (int i = 0; i < size; i++) {
    unsigned char byte = static_cast<const unsigned char*>(start)[i];
    text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  }
  return text;
}
