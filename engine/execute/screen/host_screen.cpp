// Takes a block of cases a tile at a time, and tries the cheapest way first: one interval for the whole tile,
// then the short cut for one function, and then an estimate for each case.
#include <ulpgate/engine/execute/bulk.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include <ulpgate/engine/execute/screen/tile.hpp>

namespace ulpgate {
namespace {

using namespace screen;
using Bits = std::array<std::uint32_t, lanes>;

// Where a whole tile is this far within the budget, its worst case is of no interest.
constexpr double negligible_error = 0.25;

void make_bits(const Program& program, BulkRange part, std::size_t first, Bits* bits) {
  const auto bits_of = [&](std::size_t lane, std::uint32_t* all) {
    inputs_at(program, part.first + std::min<std::uint64_t>(first + lane, part.cases - 1) * part.step, all);
  };
  std::array<std::uint32_t, most_inputs> start{};
  std::array<std::uint32_t, most_inputs> end{};
  bits_of(0, start.data());
  bits_of(lanes - 1, end.data());
  // Nearly every tile lies within one run of the last input.
  const std::size_t last = program.input_count - 1;
  const auto span = static_cast<std::int64_t>((lanes - 1) * part.step);
  const std::int64_t moved = std::int64_t{end[last]} - start[last];
  if (std::abs(moved) == span &&
      std::equal(start.begin(), start.begin() + static_cast<std::ptrdiff_t>(last), end.begin())) {
    const auto step = static_cast<std::uint32_t>(moved < 0 ? -part.step : part.step);
    for (std::size_t input = 0; input < last; ++input) bits[input].fill(start[input]);
    for (std::uint32_t lane = 0; lane < lanes; ++lane) bits[last][lane] = start[last] + lane * step;
    return;
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    bits_of(lane, start.data());
    for (std::size_t input = 0; input <= last; ++input) bits[input][lane] = start[input];
  }
}

template <class Visitor>
void with_word(const Encoding& encoding, Visitor visit) {
  encoding.bytes == 4   ? visit(std::uint32_t{})
  : encoding.bytes == 2 ? visit(std::uint16_t{})
                        : visit(std::uint8_t{});
}

template <class Word>
void decode_all(const Encoding& encoding, const Word* words, std::size_t count, Values& values) {
  if (encoding.bytes == sizeof(float) && encoding.fraction_bits > 0) {
    for (std::size_t i = 0; i < count; ++i) values[i] = std::bit_cast<float>(std::uint32_t{words[i]});
  } else {
    for (std::size_t i = 0; i < count; ++i) values[i] = decoded(encoding, words[i]);
  }
}

class HostScreen final : public BulkScreen {
 public:
  std::uint32_t cases_a_call() const override { return block_cases; }

  void generate(const Program& program, BulkRange part, void* const* arrays) override {
    for (std::size_t first = 0; first < block_cases; first += lanes) {
      Bits* bits = bits_[first / lanes].data();
      make_bits(program, part, first, bits);
      for (std::size_t input = 0; input < program.input_count; ++input) {
        with_word(program.inputs[input].encoding, [&]<class Word>(Word) {
          std::ranges::transform(bits[input], static_cast<Word*>(arrays[input]) + first,
                                 [](std::uint32_t word) { return static_cast<Word>(word); });
        });
      }
    }
  }

  void reduce(const Program& program, BulkRange part, std::uint32_t offset, void* const* arrays,
              BulkReply& reply) override {
    BlockSummary& block = reply.blocks.emplace_back(BlockSummary{.worst = offset});
    for (std::uint32_t first = 0; first < part.cases; first += lanes) {
      const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(lanes, part.cases - first));
      if (count == lanes && clears_as_one(program, first, arrays)) {
        if (tile_.errors[0] >= 0) pass_tile(tile_.errors[0], offset + first, block);
        continue;
      }
      read_cases(program, first, arrays);
      // Once a block has an error of note, its other tiles are likely to have one too.
      const bool may_be_plain = count == lanes && block.worst_error <= negligible_error && block.doubts == 0;
      if (const double worst = may_be_plain ? worst_of_one_function(program, tile_) : infinite;
          worst <= std::min(negligible_error, program.budget)) {
        pass_tile(worst, offset + first, block);
        continue;
      }
      estimate_tile(program, tile_);
      add_up(program, offset + first, count, block, reply.doubts);
    }
  }

  void fill(void* array, std::size_t bytes, std::uint32_t word) override {
    std::fill_n(static_cast<std::uint32_t*>(array), bytes / sizeof word, word);
  }

  bool differ(const void* a, const void* b, std::size_t bytes) override {
    return std::memcmp(a, b, bytes) != 0;
  }

  bool holds(const void* array, std::size_t count, std::size_t width, std::uint32_t word) override {
    bool is_held = false;
    with_word({.bytes = static_cast<int>(width)}, [&]<class Word>(Word found) {
      for (const Word value : std::span(static_cast<const Word*>(array), count))
        found |= static_cast<Word>(value == static_cast<Word>(word));
      is_held = found != 0;
    });
    return is_held;
  }

 private:
  static void note_worst(double error, std::uint32_t place, BlockSummary& block) {
    block.worst_error = static_cast<float>(error);
    block.worst = place;
  }

  static void pass_tile(double worst, std::uint32_t first, BlockSummary& block) {
    block.judged += lanes;
    block.correctly_rounded += lanes;
    if (worst > block.worst_error) note_worst(worst, first + lanes / 2, block);
  }

  void read_outputs(const Program& program, std::size_t first, std::size_t count, void* const* arrays) {
    for (std::size_t output = 0; output < program.output_count; ++output) {
      const Encoding& encoding = program.outputs[output].encoding;
      with_word(encoding, [&]<class Word>(Word) {
        decode_all(encoding, static_cast<const Word*>(arrays[program.input_count + output]) + first, count,
                   tile_.got[output]);
      });
    }
  }

  // For most floats a function is flat: 1, 0, infinite or NaN. One interval then stands for a tile's inputs.
  bool clears_as_one(const Program& program, std::size_t first, void* const* arrays) {
    if (program.input_count > 1) return false;
    for (std::size_t output = 0; output < program.output_count; ++output) {
      const auto bytes = static_cast<std::size_t>(program.outputs[output].encoding.bytes);
      const auto* results = static_cast<const std::byte*>(arrays[1 + output]) + first * bytes;
      if (std::memcmp(results, results + bytes, (lanes - 1) * bytes) != 0) return false;
    }
    const Bits& bits = bits_[first / lanes][0];
    const double low = decoded(program.inputs[0].encoding, bits.front());
    const double high = decoded(program.inputs[0].encoding, bits.back());
    if (!(low <= high)) return false;
    read_outputs(program, first, most_vector_lanes, arrays);
    estimate_range(program, low, high, tile_);
    return tile_.errors[0] >= undefined_result &&
           tile_.errors[0] <= std::min(negligible_error, program.budget) &&
           tile_.least_ulps[0] <= negligible_error;
  }

  void read_cases(const Program& program, std::size_t first, void* const* arrays) {
    for (std::size_t input = 0; input < program.input_count; ++input) {
      const Encoding& encoding = program.inputs[input].encoding;
      const auto& bits = bits_[first / lanes][input];
      decode_all(encoding, bits.data(), lanes, tile_.inputs[input]);
      for (std::size_t lane = 0; program.open_inputs != 0 && lane < lanes; ++lane)
        tile_.signals[input][lane] =
            std::isnan(tile_.inputs[input][lane]) && is_signalling_nan(encoding, bits[lane]);
    }
    read_outputs(program, first, lanes, arrays);
  }

  void add_up(const Program& program, std::uint32_t first, std::uint32_t count, BlockSummary& block,
              std::vector<std::uint32_t>& doubts) const {
    const double notable = std::min<double>(program.budget, block.worst_error);
    if (!count_tile(tile_, count, notable, block)) return;
    for (std::uint32_t lane = 0; lane < count; ++lane) {
      const double error = tile_.errors[lane];
      if (error <= notable && error != outside_the_domain) continue;
      if (error == outside_the_domain) ++block.outside;
      if (std::isnan(error) && ++block.doubts > 0 && doubts.size() <= most_listed_doubts)
        doubts.push_back(first + lane);
      if (error > block.worst_error) note_worst(error, first + lane, block);
      if (!(error > program.budget)) continue;
      if (block.failures++ == 0) block.first_failure = first + lane;
      block.last_failure = first + lane;
    }
  }

  Tile tile_{};
  std::array<std::array<Bits, most_inputs>, block_cases / lanes> bits_{};
};

}  // namespace

std::shared_ptr<BulkScreen> open_host_screen() { return std::make_shared<HostScreen>(); }

}  // namespace ulpgate
