// One round of a proof's other ways of calling.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/call_ways.hpp>

namespace ulpgate {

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
