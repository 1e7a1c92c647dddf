// One thread takes a case through all of a program's steps, and one block of threads makes one summary. The
// program is a kernel argument, so any formula runs without being compiled.
#include <ulpgate/engine/gpu/cuda_screen.hpp>

#include <ulpgate/core/launch.cuh>
#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/screen/encoding.hpp>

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

__device__ double apply(Op op, double a, double b) {
  // clang-format off
#define ULPGATE_OF_ONE(name) case Op::name: return name(a);
#define ULPGATE_OF_TWO(name) case Op::name: return name(a, b);
  // clang-format on
  switch (op) {
    // clang-format off
    ULPGATE_OF_ONE(sqrt) ULPGATE_OF_ONE(cbrt) ULPGATE_OF_ONE(exp) ULPGATE_OF_ONE(exp2) ULPGATE_OF_ONE(exp10)
    ULPGATE_OF_ONE(expm1) ULPGATE_OF_ONE(log) ULPGATE_OF_ONE(log2) ULPGATE_OF_ONE(log10) ULPGATE_OF_ONE(tanh)
    ULPGATE_OF_ONE(atan) ULPGATE_OF_ONE(erf) ULPGATE_OF_ONE(erfc) ULPGATE_OF_ONE(log1p) ULPGATE_OF_ONE(asin)
    ULPGATE_OF_ONE(acos) ULPGATE_OF_ONE(sinh) ULPGATE_OF_ONE(asinh) ULPGATE_OF_ONE(acosh) ULPGATE_OF_ONE(atanh)
    ULPGATE_OF_ONE(floor) ULPGATE_OF_ONE(ceil) ULPGATE_OF_ONE(trunc) ULPGATE_OF_ONE(round) ULPGATE_OF_ONE(rint)
    ULPGATE_OF_ONE(logb) ULPGATE_OF_ONE(cosh) ULPGATE_OF_ONE(sin) ULPGATE_OF_ONE(cos) ULPGATE_OF_ONE(tan)
    ULPGATE_OF_TWO(pow) ULPGATE_OF_TWO(atan2) ULPGATE_OF_TWO(hypot) ULPGATE_OF_TWO(fmod) ULPGATE_OF_TWO(remainder)
        // clang-format on
        case Op::softplus : return fmax(a, 0.0) +
                            log1p(exp(-fabs(a)));
    default: return copysign(a, b);
  }
}

__device__ __noinline__ Interval span_corners(Op op, Interval a, Interval b, bool& is_mixed) {
  const int along_a = is_point(a) ? 1 : 2;
  const int corners = along_a * (takes_two(op) && !is_point(b) ? 2 : 1);
  Interval ends{};
#pragma unroll 1
  for (int corner = 0; corner < corners; ++corner) {
    const double value = apply(op, corner % along_a == 0 ? a.low : a.high, corner < along_a ? b.low : b.high);
    is_mixed |= corner > 0 && is_nan(value) != is_nan(ends.low);
    ends = corner == 0 ? Interval{value, value} : hull({value, value}, ends);
  }
  return ends;
}

__device__ __noinline__ Interval any_arithmetic(Op op, Interval a, Interval b, bool& doubt) {
#define ULPGATE_ARITHMETIC(name) \
  case Op::name: return arithmetic<Op::name>(a, b, doubt);
  switch (op) {
    // clang-format off
    ULPGATE_ARITHMETIC(negate) ULPGATE_ARITHMETIC(abs) ULPGATE_ARITHMETIC(add) ULPGATE_ARITHMETIC(subtract)
    ULPGATE_ARITHMETIC(multiply) ULPGATE_ARITHMETIC(divide) ULPGATE_ARITHMETIC(max) ULPGATE_ARITHMETIC(min)
    ULPGATE_ARITHMETIC(fmax) ULPGATE_ARITHMETIC(fmin) ULPGATE_ARITHMETIC(less) ULPGATE_ARITHMETIC(less_equal)
    ULPGATE_ARITHMETIC(equal)
        // clang-format on
        default : return a;
  }
}

template <std::size_t Steps>
struct Case {
  __device__ void run(const Step& step, std::size_t place, bool has_reach) {
    bool ignored = false;
    Interval moved{};
    if (step.op == Op::input || step.op == Op::constant) {
      moved = exact[place] = step.op == Op::input ? inputs[step.a] : Interval{step.low, step.high};
    } else if (step.op == Op::choose) {
      doubt |= is_undecided(exact[step.a]);
      exact[place] = choice(exact[step.a], exact[step.b], exact[step.c]);
      if (has_reach) moved = choice(exact[step.a], reach[step.b], reach[step.c]);
    } else if (step.op < Op::choose) {
      moved = exact[place] = any_arithmetic(step.op, exact[step.a], exact[step.b], doubt);
      if (has_reach && step.op < Op::less)
        moved = any_arithmetic(step.op, reach[step.a], reach[step.b], ignored);
    } else {
      const auto argument = [&](Interval given) {
        return takes_magnitudes(step.op) ? magnitude(given) : given;
      };
      const Interval a = argument(exact[step.a]);
      const Interval b = argument(exact[step.b]);
      const Interval ends = span_corners(step.op, a, b, doubt);
      doubt |= !is_spanned_by_corners(step.op, a, b, ends);
      moved = exact[place] = function_interval(step.op, a, ends);
      if (has_reach && !is_exact_function(step.op))
        moved = span_corners(step.op, argument(reach[step.a]), argument(reach[step.b]), ignored);
    }
    if (has_reach && has_poles(step.op))
      moved = through_poles(step.op, reach[step.a], reach[step.b], moved, exact[place]);
    if ((step.open_inputs & spreading_inputs) != 0) moved = exact[place] = {NAN, NAN};
    if (has_reach) reach[place] = widened(step, moved, exact[place]);
  }

  __device__ Estimate estimate_all(const Program& program, const Arrays& arrays, std::uint32_t place) {
    doubt = false;
    for (std::size_t i = 0; i < program.input_count; ++i)
      doubt |= program.inputs[i].encoding.fraction_bits > 0 && is_special(inputs[i]);
    for (std::size_t i = 0; i < program.step_count; ++i) run(program.steps[i], i, !program.in_ulps);
    Estimate worst{0, 0};
    double least_error = 0;
    for (std::size_t i = 0; i < program.output_count; ++i) {
      const Output& output = program.outputs[i];
      const void* results = arrays.of[program.input_count + i];
      const std::uint32_t bits =
          output.encoding.bytes == 4   ? static_cast<const std::uint32_t*>(results)[place]
          : output.encoding.bytes == 2 ? static_cast<const std::uint16_t*>(results)[place]
                                       : static_cast<const std::uint8_t*>(results)[place];
      const Estimate own = estimate(rules_of(program, i), decoded(output.encoding, bits), exact[output.step],
                                    program.in_ulps ? exact[output.step] : reach[output.step]);
      doubt |= is_nan(own.error);
      least_error = lesser(own.error, least_error);
      worst = {greater(own.error, worst.error), greater(own.least_ulps, worst.least_ulps)};
    }
    worst.error = doubt ? NAN : error_of_case(program.budget, worst.error, least_error);
    if (program.has_condition) worst.error = within_domain(exact[program.condition], worst.error);
    return worst;
  }

  __device__ Estimate judge(const Program& program, const Arrays& arrays, BulkRange part,
                            std::uint32_t place) {
    std::uint32_t bits[most_inputs];
    inputs_at(program, part.first + place * part.step, bits);
    bool has_subnormal = false;
    unsigned signalling_inputs = 0;
    for (std::size_t i = 0; i < program.input_count; ++i) {
      inputs[i].low = inputs[i].high = decoded(program.inputs[i].encoding, bits[i]);
      has_subnormal |= fabs(inputs[i].low) < program.inputs[i].encoding.smallest_normal;
      if (is_nan(inputs[i].low) && is_signalling_nan(program.inputs[i].encoding, bits[i]))
        signalling_inputs |= 1U << i;
    }
    Estimate own{};
#pragma unroll 1
    for (int round = 0; round < 3; ++round) {
      // The answer as it is, with flushed inputs, and with signalling NaNs that spread.
      spreading_inputs = round == 2 ? signalling_inputs & program.open_inputs : 0;
      if ((round == 1 && !(program.flushes_subnormals && has_subnormal)) ||
          (round == 2 && spreading_inputs == 0))
        continue;
      for (std::size_t i = 0; round == 1 && i < program.input_count; ++i)
        inputs[i] = flushed(program.inputs[i].encoding, inputs[i].low);
      const Estimate next = estimate_all(program, arrays, place);
      own = round == 0 ? next : Estimate{either_error(program, own.error, next.error), own.least_ulps};
    }
    return own;
  }

  Interval inputs[most_inputs];
  Interval exact[Steps];
  Interval reach[Steps];
  unsigned spreading_inputs;
  bool doubt;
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
  Case<Steps> one;
  for (std::uint32_t place = first + threadIdx.x; place < min(first + block_cases, part.cases);
       place += threads) {
    const Estimate found = one.judge(program, arrays, part, place);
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

  // CUDA's gamma and Bessel functions of doubles have errors past what the screen allows for.
  bool can_screen(const Program& program) const override {
    return std::none_of(program.steps, program.steps + program.step_count,
                        [](const Step& step) { return step.op >= Op::tgamma && step.op <= Op::y1; });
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
