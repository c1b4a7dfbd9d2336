#include "trial.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <sstream>
#include <utility>

#include "memory.h"

namespace hunt {
namespace {

// Below this, the time is mostly that of launching.
constexpr double LEAST_MICROSECONDS = 10;
constexpr double MOST_MICROSECONDS = 50e3;
// What the rounds of one trial should take together.
constexpr double BUDGET_MICROSECONDS = 60e3;
constexpr int LEAST_ROUNDS = 3, MOST_ROUNDS = 15;
// Other programs use the GPU as they start and copy. That only ever adds time, so the least time
// counts, and rounds are repeated until a second one is this close to it.
constexpr double STEADY = 1.01;
constexpr int MOST_ATTEMPTS = 3;
constexpr size_t CHANNEL_BYTES = 1 << 20;

struct Saved {
  explicit Saved(const Region& region) : region(region), before(region.address, region.bytes) {}
  Region region;
  Copy before;
  // What nvcc's kernel leaves, if it changes anything.
  std::optional<Copy> after;
};

std::vector<size_t> parameter_sizes(CUfunction kernel) {
  std::vector<size_t> sizes;
  for (size_t at, size; cuFuncGetParamInfo(kernel, sizes.size(), &at, &size) == CUDA_SUCCESS;)
    sizes.push_back(size);
  return sizes;
}

int attribute(CUfunction kernel, CUfunction_attribute which) {
  int value;
  REQUIRE(cuFuncGetAttribute(&value, which, kernel));
  return value;
}

// One build of the kernel.
struct Entrant {
  std::string name, symbol;
  CUfunction kernel;
  // Of each region. A build has its own variables, and 0 for one that it lacks.
  std::vector<CUdeviceptr> addresses;
  std::string differences;
  std::vector<double> microseconds;
};

class Trial {
 public:
  Trial(const Launch& launch, const std::vector<Region>& regions)
      : launch_(launch),
        sizes_(parameter_sizes(launch.kernel)),
        arguments_(launch.arguments, launch.arguments + sizes_.size()),
        saved_(regions.begin(), regions.end()) {
    // One of our kernels that prints or asserts also takes a channel and a launch's number.
    static CUdeviceptr channel = 0;
    static unsigned long long number = 1;
    if (!channel) REQUIRE(cuMemAlloc(&channel, CHANNEL_BYTES));
    REQUIRE(cuMemsetD8(channel, 0, CHANNEL_BYTES));
    arguments_.insert(arguments_.end(), {&channel, &number});
    Entrant& nvcc = entrants_.emplace_back(Entrant{"nvcc", "", launch.kernel});
    for (const Region& region : regions) nvcc.addresses.push_back(region.address);
  }

  ~Trial() { restore(entrants_[0], true); }

  // Runs nvcc's kernel, keeps what it wrote, and returns its time.
  double take_reference() {
    time(1);
    for (Saved& it : saved_)
      if (count_differing_bytes(it.region.address, it.before.address(), it.region.bytes))
        it.after.emplace(it.region.address, it.region.bytes);
    // Atomic operations can make even the same kernel give other results.
    compare(entrants_[0]);
    time(1);
    auto times = std::exchange(entrants_[0].microseconds, {});
    return std::min(times[0], times[1]);
  }

  // Returns why the contender cannot take part, or nothing.
  std::string enter(const Contender& contender, const std::string& name) {
    auto symbol = contender.symbols.find(name);
    if (symbol == contender.symbols.end()) return "has no such kernel";
    Entrant entrant{contender.name, symbol->second};
    if (cuModuleGetFunction(&entrant.kernel, contender.module, entrant.symbol.c_str()))
      return "left the kernel out";
    const dim3& block = launch_.block;
    unsigned most_threads = attribute(entrant.kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (block.x * block.y * block.z > most_threads) return "cannot run so large a block";
    auto copy_attribute = [&](CUfunction_attribute which) {
      REQUIRE(cuFuncSetAttribute(entrant.kernel, which, attribute(launch_.kernel, which)));
    };
    copy_attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    REQUIRE(cuFuncSetAttribute(entrant.kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               launch_.shared_bytes));
    for (const Saved& it : saved_) entrant.addresses.push_back(address_in(contender, it.region));
    compare(entrant);
    entrants_.push_back(entrant);
    return "";
  }

  // The order rotates, so that a drifting clock rate favours nobody.
  void time(int rounds) {
    struct Sample {
      Entrant* entrant;
      CUevent start, end;
    };
    std::vector<Sample> samples;
    for (size_t turn = 0; turn < rounds * entrants_.size(); turn++) {
      Sample sample{&entrants_[(turn + turn / entrants_.size()) % entrants_.size()]};
      for (CUevent* event : {&sample.start, &sample.end}) REQUIRE(cuEventCreate(event, 0));
      restore(*sample.entrant, false);
      delay();
      REQUIRE(cuEventRecord(sample.start, nullptr));
      run(*sample.entrant);
      REQUIRE(cuEventRecord(sample.end, nullptr));
      samples.push_back(sample);
    }
    REQUIRE(cuCtxSynchronize());
    for (const Sample& sample : samples) {
      float milliseconds;
      REQUIRE(cuEventElapsedTime(&milliseconds, sample.start, sample.end));
      sample.entrant->microseconds.push_back(1000 * milliseconds);
      for (CUevent event : {sample.start, sample.end}) REQUIRE(cuEventDestroy(event));
    }
  }

  bool is_steady() {
    return std::all_of(entrants_.begin(), entrants_.end(), [](Entrant& it) {
      std::sort(it.microseconds.begin(), it.microseconds.end());
      return it.microseconds[1] <= STEADY * it.microseconds[0];
    });
  }

  void describe(std::ostream& out) const {
    size_t written = 0;
    for (const Saved& it : saved_) written += it.after ? it.region.bytes : 0;
    out << R"("written_bytes":)" << written << R"(,"builds":{)";
    for (const Entrant& it : entrants_) {
      out << (&it == &entrants_[0] ? "" : ",") << '"' << it.name << R"(":{"symbol":")" << it.symbol
          << R"(","registers":)" << attribute(it.kernel, CU_FUNC_ATTRIBUTE_NUM_REGS)
          << R"(,"stack_bytes":)" << attribute(it.kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
          << R"(,"differences":[)" << it.differences << R"(],"microseconds":[)";
      for (size_t i = 0; i < it.microseconds.size(); i++)
        out << (i ? "," : "") << it.microseconds[i];
      out << "]}";
    }
    out << "}";
  }

 private:
  static CUdeviceptr address_in(const Contender& contender, const Region& region) {
    if (region.variable.empty()) return region.address;
    auto symbol = contender.symbols.find(region.variable);
    CUdeviceptr address;
    size_t bytes;
    bool has = symbol != contender.symbols.end() &&
               !cuModuleGetGlobal(&address, &bytes, contender.module, symbol->second.c_str());
    return has && bytes == region.bytes ? address : 0;
  }

  void restore(const Entrant& entrant, bool everything) {
    for (size_t i = 0; i < saved_.size(); i++)
      if (const Saved& it = saved_[i]; entrant.addresses[i] && (everything || it.after))
        REQUIRE(cuMemcpyDtoDAsync(entrant.addresses[i], it.before.address(), it.region.bytes, 0));
  }

  void run(const Entrant& entrant) {
    const auto& [_, grid, block, given, shared_bytes] = launch_;
    REQUIRE(cuLaunchKernel(entrant.kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                           shared_bytes, nullptr, arguments_.data(), nullptr));
  }

  // The first parameter that points into the region, or -1.
  int parameter_of(const Region& region) const {
    for (size_t i = 0; i < sizes_.size(); i++) {
      CUdeviceptr value = 0;
      if (sizes_[i] == sizeof value) memcpy(&value, arguments_[i], sizeof value);
      if (value - region.address < region.bytes) return i;
    }
    return -1;
  }

  // Notes each region that the entrant leaves otherwise than nvcc's kernel did.
  void compare(Entrant& entrant) {
    restore(entrant, true);
    run(entrant);
    std::ostringstream out;
    for (size_t i = 0; i < saved_.size(); i++) {
      const Saved& it = saved_[i];
      CUdeviceptr found = entrant.addresses[i];
      CUdeviceptr expected = (it.after ? *it.after : it.before).address();
      size_t bytes = it.region.bytes;
      size_t differing = found ? count_differing_bytes(found, expected, bytes) : 0;
      if (!differing) continue;
      Errors errors = worst_errors(found, expected, bytes);
      out << (out.tellp() ? "," : "") << R"({"region":)" << i << R"(,"parameter":)"
          << parameter_of(it.region) << R"(,"share":)" << double(differing) / bytes
          << R"(,"errors":{"f16":)" << errors.f16 << R"(,"bf16":)" << errors.bf16 << R"(,"f32":)"
          << errors.f32 << R"(,"f64":)" << errors.f64 << "}}";
    }
    entrant.differences = out.str();
  }

  Launch launch_;
  std::vector<size_t> sizes_;
  std::vector<void*> arguments_;
  std::deque<Saved> saved_;
  std::vector<Entrant> entrants_;
};

}  // namespace

Outcome run_trial(const std::string& name, const Launch& launch, const std::vector<Region>& regions,
                  const std::vector<Contender>& contenders) {
  std::ostringstream out;
  const dim3 &grid = launch.grid, &block = launch.block;
  out << R"({"kernel":")" << name << R"(","grid":[)" << grid.x << ',' << grid.y << ',' << grid.z
      << R"(],"block":[)" << block.x << ',' << block.y << ',' << block.z << "],";
  auto end = [&](bool settled, const char* key, const std::string& value) {
    out << '"' << key << R"(":")" << value << R"("})";
    return Outcome{settled, out.str()};
  };
  Trial trial(launch, regions);
  double microseconds = trial.take_reference();
  if (microseconds < LEAST_MICROSECONDS) return end(false, "skipped", "too short");
  if (microseconds > MOST_MICROSECONDS) return end(true, "skipped", "too long");
  std::string faults;
  for (const Contender& contender : contenders)
    if (std::string fault = trial.enter(contender, name); !fault.empty())
      faults += (faults.empty() ? "" : ", ") + contender.name + " " + fault;
  int rounds = BUDGET_MICROSECONDS / (microseconds * (1 + contenders.size()));
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    trial.time(std::clamp(rounds, LEAST_ROUNDS, MOST_ROUNDS));
    if (trial.is_steady()) break;
  }
  trial.describe(out);
  out << ",";
  return end(true, "faults", faults);
}

}  // namespace hunt
