// One thread takes a case through all of a program's steps, and one block of threads makes one summary. The
// program is a kernel argument, so any formula runs without being compiled.
#include <ulpgate/engine/gpu/driver_device.hpp>

#include <ulpgate/core/launch.cuh>
#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/screen/rules.hpp>

namespace ulpgate {
namespace {

using namespace screen;

constexpr unsigned threads = 256;
constexpr std::uint32_t cases_of_a_call = 1U << 24U;
// A short program keeps its steps in less memory of each thread.
constexpr std::size_t few_steps = 4;
// The counts that a BlockSummary begins with.
constexpr unsigned count_kinds = 6;

struct Arrays {
  void* of[most_inputs + most_outputs];
};

struct Sink {
  BlockSummary* blocks;
  std::uint32_t* doubts;
  std::uint32_t* doubt_count;
};

// What the screen's arithmetic is written in. A thread has one lane.
using Real = double;
using Mask = bool;
#define ULPGATE_STEP __device__ __noinline__

ULPGATE_LANES Real where(Mask condition, Real a, Real b) { return condition ? a : b; }
ULPGATE_LANES Real lesser(Real a, Real b) { return a < b ? a : b; }
ULPGATE_LANES Real greater(Real a, Real b) { return a > b ? a : b; }
ULPGATE_LANES bool any(Mask condition) { return condition; }
ULPGATE_LANES bool differ_in_bits(Real a, Real b) {
  return __double_as_longlong(a) != __double_as_longlong(b);
}

// What each word in the table's column for the GPU stands for.
// clang-format off
#define ULPGATE_FROM_cuda(name, count) ::name ULPGATE_ARGUMENTS_##count(a, b)
#define ULPGATE_FROM_none(name, count) NAN
#define ROW(name, count, host, gpu, ...) case Function::name: return ULPGATE_FROM_##gpu(name, count);
// clang-format on

ULPGATE_STEP Real apply(Function function, Real a, Real b) {
  switch (function) {
#include <ulpgate/reference/formula/numbers/function_table.inc>
  }
  return NAN;
}

constexpr bool is_on_gpu[] = {
#define ROW(name, count, host, gpu, ...) std::string_view(#gpu) != "none",
#include <ulpgate/reference/formula/numbers/function_table.inc>
};

#include <ulpgate/engine/execute/screen/case-inl.hpp>

// What the kernel gave for one case.
struct Results {
  __device__ Real got(std::size_t output, std::size_t /*vector*/) const {
    const Encoding& encoding = program.outputs[output].encoding;
    const void* array = arrays.of[program.input_count + output];
    return decoded(encoding, encoding.bytes == 4   ? static_cast<const std::uint32_t*>(array)[place]
                             : encoding.bytes == 2 ? static_cast<const std::uint16_t*>(array)[place]
                                                   : static_cast<const std::uint8_t*>(array)[place]);
  }

  const Program& program;
  const Arrays& arrays;
  std::uint32_t place;
};

__global__ void generate_inputs(const __grid_constant__ Program program, BulkRange part,
                                const __grid_constant__ Arrays arrays) {
  const auto place = static_cast<std::uint32_t>(global_thread());
  std::uint32_t bits[most_inputs];
  inputs_at(program, part.first + min(place, part.cases - 1) * part.step, bits);
  for (std::size_t i = 0; i < program.input_count; ++i) {
    const int bytes = program.inputs[i].encoding.bytes;
    if (bytes == 4) static_cast<std::uint32_t*>(arrays.of[i])[place] = bits[i];
    if (bytes == 2) static_cast<std::uint16_t*>(arrays.of[i])[place] = static_cast<std::uint16_t>(bits[i]);
    if (bytes == 1) static_cast<std::uint8_t*>(arrays.of[i])[place] = static_cast<std::uint8_t>(bits[i]);
  }
}

template <std::size_t Steps>
__global__ void __launch_bounds__(threads)
    reduce_block(const __grid_constant__ Program program, BulkRange part, std::uint32_t offset,
                 const __grid_constant__ Arrays arrays, Sink sink) {
  __shared__ std::uint32_t counts[count_kinds];
  __shared__ std::uint32_t first_failure, last_failure;
  // An error's bits order as it does. Below them is the place, inverted so that the earliest of equal ones
  // wins.
  __shared__ unsigned long long worst;
  const std::uint32_t first = blockIdx.x * block_cases;
  if (threadIdx.x < count_kinds) counts[threadIdx.x] = 0;
  if (threadIdx.x == 0) first_failure = ~0U, last_failure = 0, worst = ~(offset + first);
  __syncthreads();

  BlockSummary own{.first_failure = ~0U};
  unsigned long long own_worst = 0;
  Cases<Steps, 1> one;
  for (std::uint32_t place = first + threadIdx.x; place < min(first + block_cases, part.cases);
       place += threads) {
    std::uint32_t bits[most_inputs];
    inputs_at(program, part.first + place * part.step, bits);
    for (std::size_t i = 0; i < program.input_count; ++i) {
      one.inputs[i][0] = point(decoded(program.inputs[i].encoding, bits[i]));
      one.signals[i][0] = program.open_inputs != 0 && is_signalling_nan(program.inputs[i].encoding, bits[i]);
    }
    Estimate found{};
    one.judge(program, Results{program, arrays, place}, &found);
    own.outside += found.error == outside_the_domain;
    own.unbounded += found.error == unbounded_result;
    if (is_nan(found.error)) {
      ++own.doubts;
      if (const std::uint32_t slot = atomicAdd(sink.doubt_count, 1); slot <= most_listed_doubts)
        sink.doubts[slot] = offset + place;
    }
    if (!(found.error >= 0)) continue;
    ++own.judged;
    own.correctly_rounded += found.least_ulps <= 0.5;
    own_worst =
        max(own_worst,
            static_cast<unsigned long long>(__float_as_uint(fabsf(static_cast<float>(found.error)))) << 32U |
                ~(offset + place));
    if (found.error <= program.budget) continue;
    ++own.failures;
    own.first_failure = min(own.first_failure, offset + place);
    own.last_failure = offset + place;
  }
  const std::uint32_t own_counts[]{own.judged,   own.outside, own.correctly_rounded,
                                   own.failures, own.doubts,  own.unbounded};
  for (int i = 0; i < count_kinds; ++i) atomicAdd(&counts[i], own_counts[i]);
  atomicMin(&first_failure, own.first_failure);
  atomicMax(&last_failure, own.last_failure);
  atomicMax(&worst, own_worst);
  __syncthreads();
  if (threadIdx.x > 0) return;
  sink.blocks[blockIdx.x] = {counts[0],
                             counts[1],
                             counts[2],
                             counts[3],
                             counts[4],
                             counts[5],
                             __uint_as_float(static_cast<std::uint32_t>(worst >> 32U)),
                             ~static_cast<std::uint32_t>(worst),
                             counts[3] > 0 ? first_failure : 0,
                             last_failure};
}

__global__ void fill_words(std::uint32_t* words, std::size_t count, std::uint32_t word) {
  if (global_thread() < count) words[global_thread()] = word;
}

__global__ void find_difference(const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
                                std::uint32_t* found) {
  if (global_thread() < count && a[global_thread()] != b[global_thread()]) *found = 1;
}

__global__ void find_value(const std::uint32_t* words, std::size_t count, unsigned bits, std::uint32_t word,
                           std::uint32_t* found) {
  if (global_thread() >= count) return;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    if (((words[global_thread()] >> shift) ^ word) << (32 - bits) == 0) *found = 1;
  }
}

class CudaScreen final : public BulkScreen {
 public:
  explicit CudaScreen(Device& device)
      : device_(device),
        blocks_(device.allocate(cases_of_a_call / block_cases * sizeof(BlockSummary))),
        doubts_(device.allocate((most_listed_doubts + 2) * sizeof(std::uint32_t))) {}

  std::uint32_t cases_a_call() const override { return cases_of_a_call; }

  bool can_screen(const Program& program) const override {
    return std::none_of(program.steps, program.steps + program.step_count, [](const Step& step) {
      return step.op == Op::function && !is_on_gpu[static_cast<int>(step.function)];
    });
  }

  void generate(const Program& program, BulkRange part, void* const* arrays) override {
    launch(generate_inputs, blocks_for(part.cases, block_cases) * (block_cases / threads), threads, stream(),
           program, part, packed(program, arrays));
  }

  void reduce(const Program& program, BulkRange part, std::uint32_t offset, void* const* arrays,
              BulkReply& reply) override {
    std::uint32_t* count = cleared_count();
    const std::size_t blocks = blocks_for(part.cases, block_cases);
    launch(program.step_count <= few_steps ? reduce_block<few_steps> : reduce_block<most_steps>, blocks,
           threads, stream(), program, part, offset, packed(program, arrays),
           {reinterpret_cast<BlockSummary*>(blocks_.get()), count + 1, count});
    reply.blocks.resize(reply.blocks.size() + blocks);
    const std::span<BlockSummary> added = std::span(reply.blocks).last(blocks);
    device_.copy(added.data(), blocks_.get(), added.size_bytes());
    std::size_t doubts = 0;
    for (const BlockSummary& block : added) doubts += block.doubts;
    doubts = std::min(doubts, most_listed_doubts + 1);
    reply.doubts.resize(reply.doubts.size() + doubts);
    if (doubts > 0)
      device_.copy(std::span(reply.doubts).last(doubts).data(), count + 1, doubts * sizeof *count);
  }

  void fill(void* array, std::size_t bytes, std::uint32_t word) override {
    const std::size_t words = bytes / sizeof word;
    launch(fill_words, blocks_for(words, threads), threads, stream(), static_cast<std::uint32_t*>(array),
           words, word);
  }

  bool differ(const void* a, const void* b, std::size_t bytes) override {
    const std::size_t words = bytes / sizeof(std::uint32_t);
    launch(find_difference, blocks_for(words, threads), threads, stream(),
           static_cast<const std::uint32_t*>(a), static_cast<const std::uint32_t*>(b), words,
           cleared_count());
    return has_counted();
  }

  bool holds(const void* array, std::size_t count, std::size_t width, std::uint32_t word) override {
    const std::size_t words = count * width / sizeof word;
    launch(find_value, blocks_for(words, threads), threads, stream(),
           static_cast<const std::uint32_t*>(array), words, static_cast<unsigned>(8 * width), word,
           cleared_count());
    return has_counted();
  }

 private:
  // The word before the list of doubts.
  std::uint32_t* cleared_count() {
    auto* count = reinterpret_cast<std::uint32_t*>(doubts_.get());
    check_cuda(cudaMemsetAsync(count, 0, sizeof *count, stream()));
    return count;
  }

  bool has_counted() {
    std::uint32_t count = 0;
    device_.copy(&count, doubts_.get(), sizeof count);
    return count > 0;
  }

  Stream stream() const { return static_cast<Stream>(device_.stream()); }

  static Arrays packed(const Program& program, void* const* arrays) {
    Arrays all{};
    std::copy_n(arrays, program.input_count + program.output_count, all.of);
    return all;
  }

  Device& device_;
  std::shared_ptr<std::byte> blocks_;
  std::shared_ptr<std::byte> doubts_;
};

}  // namespace

std::shared_ptr<BulkScreen> open_cuda_screen(Device& device) { return std::make_shared<CudaScreen>(device); }

}  // namespace ulpgate
