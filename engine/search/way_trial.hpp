// The ways of calling in which a proof tries each input, and one round of them.
#pragma once

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>

namespace ulpgate {

/// A way to give items to an elementwise kernel, for which it may have code of its own.
struct CallWay {
  /// The sizes, layout and form of each call.
  CallRequest request;
  std::vector<Stride> strides;
  /// The size along which the items lie. The others are 1.
  std::size_t long_size = 0;
  /// How many of a call's last items are tried by it: all in a long call, and else its tail.
  std::size_t advance = 1;
  bool is_misaligned = false;

  std::size_t length() const { return request.sizes[long_size]; }
};

/// Whether the kernel takes one item or one vector, so that the loop around it is the gate's own.
bool is_called_item_by_item(const Operation& operation, const Runner& runner);

/// Long calls in every layout and form, the plainest first. Unless `body` is 0, also calls that end in a tail
/// after about so many items, and calls of one item. The operation can be called on `block_cases` items.
std::vector<CallWay> call_ways(const Operation& operation, const Runner& runner, std::size_t body);

/// Those of them that a range of inputs can be screened in: the long ones that are aligned and have no gaps.
std::vector<LongWay> long_ways(const std::vector<CallWay>& ways);

/// For each input of an elementwise operation, its bits in each item.
using InputBits = std::vector<std::vector<std::uint32_t>>;

/// Every size but the count is 1.
inline Sizes block_sizes(const Operation& operation, std::size_t count) {
  return with_count(Sizes(operation.sizes.size(), 1), count);
}

/// The listed items as a call of such sizes.
Call items_with_bits(const Operation& operation, const InputBits& bits, std::span<const std::size_t> items);

/// Gives some items to a kernel in every way, and finds those that go wrong in one. It records no finding,
/// since a finding needs a call that can be saved, and `call_with` makes that. Refers to its arguments.
class WayTrial {
 public:
  struct Lapse {
    std::size_t item = 0;
    std::size_t way = 0;
    double error = 0;
  };

  /// Unless it `judges_all`, the first way's results are known already, and so is any result that equals one.
  WayTrial(const Sweep& sweep, Runner& runner, const std::vector<CallWay>& ways, const InputBits& bits,
           bool judges_all);

  /// The call that tried a suspect.
  Batch call_with(const Lapse& suspect) const;

  /// Their results fail.
  std::vector<Lapse> wrong;
  /// Their calls broke a guard.
  std::vector<Lapse> unguarded;
  /// The worst of those that are nearer to their budget in some later way than in the first.
  std::optional<Lapse> worst;
  /// The first that ended a worker. The trial ends there.
  std::optional<Lapse> fatal;
  int lost_workers = 0;

 private:
  std::optional<BulkReply> call_items(std::size_t way, std::size_t first, std::size_t count);
  std::size_t find_fatal(std::size_t way);
  void judge(std::span<const std::size_t> items);

  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  const std::vector<CallWay>& ways_;
  const InputBits& bits_;
  /// For each way.
  std::vector<BulkReply> replies_;
};

}  // namespace ulpgate
