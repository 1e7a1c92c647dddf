// Compares each way's bits with the first's, and judges the items for which they differ.
#include <ulpgate/engine/search/way_trial.hpp>

#include <algorithm>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/judge/trial.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

Call results_of(const Operation& operation, const BulkReply& reply, const Call& inputs,
                std::span<const std::size_t> items) {
  Call results = blank_call(operation, inputs.sizes, Role::output);
  const std::size_t first_output = operation.arrays.size() - reply.outputs.size();
  for (std::size_t output = 0; output < reply.outputs.size(); ++output) {
    const Element element = operation.arrays[first_output + output].element;
    Column& column = results.columns[first_output + output];
    column.remainders.resize(is_wide_integer(element) ? items.size() : 0);
    for (std::size_t i = 0; i < items.size(); ++i) {
      load_elements(element, &reply.outputs[output][items[i]], {&column.values[i], 1});
      if (is_wide_integer(element))
        load_remainders(element, &reply.outputs[output][items[i]], {&column.remainders[i], 1});
    }
  }
  return results;
}

}  // namespace

Call items_with_bits(const Operation& operation, const InputBits& bits, std::span<const std::size_t> items) {
  Call call = blank_call(operation, block_sizes(operation, items.size()));
  for (std::size_t input = 0; input < bits.size(); ++input) {
    for (std::size_t i = 0; i < items.size(); ++i)
      load_elements(operation.arrays[input].element, &bits[input][items[i]], Draft(call, i)[ArrayId{input}]);
  }
  return call;
}

WayTrial::WayTrial(const Sweep& sweep, Runner& runner, const std::vector<CallWay>& ways,
                   const InputBits& bits, bool judges_all)
    : sweep_(sweep), operation_(sweep.operation()), runner_(runner), ways_(ways), bits_(bits) {
  const std::size_t count = bits[0].size();
  std::vector<bool> is_open(count, judges_all);
  for (std::size_t way = 0; way < ways.size(); ++way) {
    std::optional<BulkReply> reply = call_items(way, 0, count);
    if (!reply) {
      fatal = {find_fatal(way), way};
      return;
    }
    const BulkReply& own = replies_.emplace_back(std::move(*reply));
    for (const std::uint32_t item : own.broken) is_open[item] = true;
    for (std::size_t output = 0; output < own.outputs.size(); ++output) {
      for (std::size_t item = 0; item < count; ++item) {
        if (own.outputs[output][item] != replies_[0].outputs[output][item]) is_open[item] = true;
      }
    }
  }
  std::vector<std::size_t> items;
  for (std::size_t item = 0; item < count; ++item) {
    if (is_open[item]) items.push_back(item);
    if (items.size() < block_cases && item + 1 < count) continue;
    judge(items);
    items.clear();
  }
}

// Empty if the worker died. The reply comes from memory that the kernel could have written over.
std::optional<BulkReply> WayTrial::call_items(std::size_t way, std::size_t first, std::size_t count) {
  BulkRequest request{
      .operation = operation_.key(),
      .listed = {to_message(ways_[way].request), ways_[way].advance, ways_[way].is_misaligned}};
  for (const std::vector<std::uint32_t>& input : bits_)
    request.listed.inputs.emplace_back(input.data() + first, input.data() + first + count);
  if (BulkReply reply;
      runner_.screen(request, reply) && reply.outputs.size() + bits_.size() == operation_.arrays.size() &&
      std::ranges::all_of(reply.outputs, [&](const auto& output) { return output.size() == count; }) &&
      std::ranges::all_of(reply.broken, [&](std::uint32_t item) { return item < count; }))
    return reply;
  ++lost_workers;
  return {};
}

std::size_t WayTrial::find_fatal(std::size_t way) {
  std::size_t first = 0;
  for (std::size_t count = bits_[0].size(); count > 1;) {
    const std::size_t end = first + count;
    const std::size_t part = blocks_for(count, parts_after_a_crash);
    while (first + part < end && call_items(way, first, part)) first += part;
    count = std::min(part, end - first);
  }
  return first;
}

void WayTrial::judge(std::span<const std::size_t> all) {
  const Call unsifted = items_with_bits(operation_, bits_, all);
  std::vector<std::size_t> items;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_allowed(operation_, Item(unsifted, i))) items.push_back(all[i]);
  }
  if (items.empty()) return;
  const Call call = items.size() == all.size() ? unsifted : items_with_bits(operation_, bits_, items);
  Outcome outcome;
  for (const BulkReply& reply : replies_)
    outcome.outputs.push_back(results_of(operation_, reply, call, items));
  Oracle oracle(operation_, call);
  const Trial trial(operation_, call, oracle, runner_.info().contract, std::move(outcome),
                    Trial::Failures::unconfirmed, runner_.name());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Score& score = trial.scores()[i];
    // A call of several items that broke a guard may have spoilt the results of those that did no harm.
    const bool is_spoilt =
        ways_[score.run].advance > 1 && std::ranges::binary_search(replies_[score.run].broken, items[i]);
    if (score.fails()) {
      if (!is_spoilt) wrong.push_back({items[i], score.run, score.error});
    } else if (score.run > 0 && (!worst || score.error > worst->error)) {
      worst = {items[i], score.run, score.error};
    }
    // A kernel may leave alone what the operation leaves undefined.
    for (std::size_t way = 0; score.judged && way < replies_.size(); ++way) {
      if (std::ranges::binary_search(replies_[way].broken, items[i])) unguarded.push_back({items[i], way});
    }
  }
}

Batch WayTrial::call_with(const Lapse& suspect) const {
  const CallWay& way = ways_[suspect.way];
  const std::size_t count = bits_[0].size();
  const std::size_t first = first_listed_item(suspect.item / way.advance, way.length(), way.advance, count);
  std::vector<std::size_t> items(way.length());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = (first + i) % count;
  const Call tried = items_with_bits(operation_, bits_, items);
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = is_allowed(operation_, Item(tried, i)) ? items[i] : suspect.item;
  const Call kept = items_with_bits(operation_, bits_, items);
  Batch batch{.call = blank_call(operation_, way.request.sizes)};
  for (const ArrayId input : operation_.arrays_of(Role::input)) batch.call[input] = kept[input];
  batch.call.strides = way.strides;
  batch.regions.assign(batch.call.count(), sweep_.find_region(enumerated_region).value());
  return batch;
}

}  // namespace ulpgate
