// The ways of calling in which a proof tries each input.
#pragma once

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/runner.hpp>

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

}  // namespace ulpgate
