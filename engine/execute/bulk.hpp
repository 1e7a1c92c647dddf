// What the gate and a worker say to each other about very many inputs. Of a range, no input and no result
// crosses.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>
#include <ulpgate/engine/declare/screen_program.hpp>

namespace ulpgate {

/// The cases that one summary covers.
inline constexpr std::uint32_t block_cases = 1U << 14U;
inline constexpr std::size_t most_listed_doubts = std::size_t{1} << 18U;
/// Inputs that end a worker or break a guard are tried again in this many parts. One of 2^26 is then found in
/// seven rounds.
inline constexpr std::uint32_t parts_after_a_crash = 16;

/// Case i has the input at `first + i * step`.
struct BulkRange {
  std::uint64_t first = 0;
  std::uint64_t step = 1;
  std::uint32_t cases = 0;
  ULPGATE_FIELDS(first, step, cases)
};

/// One way to make a long call on a range.
struct LongWay {
  /// Among the kernel's `forms_of`.
  std::size_t form = 0;
  /// For each of the operation's arrays, the one whose memory it has.
  std::vector<std::size_t> homes;
  /// The cases lie in rows of `row` along this size, and any further size is 1.
  std::size_t row_size = 0;
  std::size_t row = 1;
  ULPGATE_FIELDS(form, homes, row_size, row)
};

/// Calls of one shape on listed items, whose results go back to the gate. Each call moves on by `advance`
/// items, which are its last ones. The list wraps around.
struct ListedCalls {
  /// A CallRequest, as a message.
  std::string call;
  std::size_t advance = 1;
  bool is_misaligned = false;
  /// For each input, its bits in each item.
  std::vector<std::vector<std::uint32_t>> inputs;
  ULPGATE_FIELDS(call, advance, is_misaligned, inputs)
};

/// The item that one of those calls begins with.
inline std::size_t first_listed_item(std::size_t call, std::size_t length, std::size_t advance,
                                     std::size_t items) {
  return ((call + 1) * advance + length * (items - 1)) % items;
}

/// A range to screen, or else listed calls to make.
struct BulkRequest {
  std::string operation;
  BulkRange range;
  /// The bytes of a screen::Program.
  std::string program;
  /// The summaries are of the first.
  std::vector<LongWay> ways;
  std::size_t size_count = 1;
  /// Of one call: a multiple of `block_cases`.
  std::uint32_t most_cases = block_cases;
  ListedCalls listed;
  ULPGATE_FIELDS(operation, range, program, ways, size_count, most_cases, listed)
};

/// Places count cases from the start of the range.
struct BlockSummary {
  std::uint32_t judged = 0;
  std::uint32_t outside = 0;
  std::uint32_t correctly_rounded = 0;
  std::uint32_t failures = 0;
  /// The cases that the screen cannot decide. They are in no other count.
  std::uint32_t doubts = 0;
  /// The cases that pass by a bound which admits any finite result.
  std::uint32_t unbounded = 0;
  float worst_error = 0;
  std::uint32_t worst = 0;
  std::uint32_t first_failure = 0;
  std::uint32_t last_failure = 0;
  ULPGATE_FIELDS(judged, outside, correctly_rounded, failures, doubts, unbounded, worst_error, worst,
                 first_failure, last_failure)
};

struct BulkReply {
  std::vector<BlockSummary> blocks;
  /// Ascending. Empty if there are more than `most_listed_doubts`.
  std::vector<std::uint32_t> doubts;
  /// If so, nothing else is filled in.
  bool broke_guard = false;
  /// The cases to which a later way gave other bits, and which the screen cannot pass.
  std::vector<std::uint32_t> rechecks;
  std::uint64_t unlisted_rechecks = 0;
  /// For listed calls: each output's bits in each item, and the items whose call broke a guard, ascending.
  std::vector<std::vector<std::uint64_t>> outputs;
  std::vector<std::uint32_t> broken;
  ULPGATE_FIELDS(blocks, doubts, broke_guard, rechecks, unlisted_rechecks, outputs, broken)
};

/// Makes inputs and screens results where the kernel's memory is. Arrays come inputs first, and then outputs.
class BulkScreen {
 public:
  virtual ~BulkScreen() = default;
  /// The most cases that one call of the kernel should have: a multiple of `block_cases`.
  virtual std::uint32_t cases_a_call() const = 0;
  virtual bool can_screen(const screen::Program& /*program*/) const { return true; }
  /// Fills whole blocks. The last case stands for those past it.
  virtual void generate(const screen::Program& program, BulkRange part, void* const* arrays) = 0;
  /// Appends the part's summaries and doubts. `offset` is its first case's place in the whole range.
  virtual void reduce(const screen::Program& program, BulkRange part, std::uint32_t offset,
                      void* const* arrays, BulkReply& reply) = 0;

  /// These set and read the guards. Addresses and `bytes` are multiples of 4.
  virtual void fill(void* array, std::size_t bytes, std::uint32_t word) = 0;
  virtual bool differ(const void* a, const void* b, std::size_t bytes) = 0;
  /// Whether one of `count` values, of `width` bytes each, equals the start of `word`.
  virtual bool holds(const void* array, std::size_t count, std::size_t width, std::uint32_t word) = 0;
};

/// The screen for kernels whose arrays are in the host's memory.
std::shared_ptr<BulkScreen> open_host_screen();

}  // namespace ulpgate
