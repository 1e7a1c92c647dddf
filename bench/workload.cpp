// Repeats a short realistic call to fill the arrays, so that the reference can check both of their ends.
#include <ulpgate/bench/workload.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t pattern_items = 256;
// A row of a map, as in a softmax over a small vocabulary.
constexpr std::size_t row_values = 1024;
// What the reference may spend on the one call that is checked.
constexpr double most_checked_work = 0x1p24;
constexpr double most_checked_values = 0x1p22;

std::size_t item_bytes(const Operation& operation, const Sizes& sizes) {
  std::size_t bytes = 0;
  for (const ArraySpec& array : operation.arrays)
    bytes += array.scope == Scope::item ? array.size(sizes) * size_of(array.element) : 0;
  return std::max<std::size_t>(bytes, 1);
}

// Equal sizes, as large as the bytes and the reference allow.
Sizes whole_sizes(const Operation& operation, std::size_t bytes) {
  const auto fits = [&](const Sizes& sizes) {
    const double values = values_in(operation, sizes);
    return values * static_cast<double>(size_of(working_element(operation.format))) <=
               static_cast<double>(bytes) &&
           values <= most_checked_values && work_of(operation, sizes) <= most_checked_work;
  };
  std::size_t size = 1;
  while (size < bytes && fits(equal_sizes(operation, 2 * size))) size *= 2;
  return equal_sizes(operation, size);
}

Sizes pattern_sizes(const Operation& operation, std::size_t bytes) {
  if (!operation.splits_items())
    return operation.has_sized_shapes() ? whole_sizes(operation, bytes)
                                        : Sizes{bytes / item_bytes(operation, {1})};
  const auto others = static_cast<double>(std::max<std::size_t>(operation.sizes.size() - 1, 1));
  Sizes sizes(operation.sizes.size(), static_cast<std::size_t>(std::round(std::pow(row_values, 1 / others))));
  sizes[0] = operation.has_sized_shapes()
                 ? std::clamp<std::size_t>(bytes / item_bytes(operation, sizes), 1, pattern_items)
                 : pattern_items;
  return valid_sizes_near(operation, sizes, 0).value_or(equal_sizes(operation, 1));
}

}  // namespace

Workload::Workload(const Operation& operation, std::size_t bytes, Device* device)
    : operation_(operation), memory_(device, 1) {
  const Sweep sweep(operation, 1, Effort::quick);
  pattern_ = sweep.sample(sweep.realistic_region(), pattern_sizes(operation, bytes)).call;
  sizes_ = pattern_.sizes;
  if (operation.splits_items() || !operation.has_sized_shapes()) {
    const std::size_t items = std::min(bytes / item_bytes(operation, sizes_), operation.sizes[0].most);
    sizes_[0] *= std::max<std::size_t>(1, items / std::max<std::size_t>(1, pattern_.count()));
  }
  request_ = make_request(operation, {}, {sizes_});
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const ArrayRequest& placed = request_.arrays[i];
    // Large allocations all start at the same place in a page, where their cache lines would collide.
    const std::size_t stagger = 768 * i;
    const std::size_t padding = std::min(placed.layout.extents[0], most_padding) * placed.layout.steps[0];
    const std::size_t padded = placed.bytes() + padding * placed.width();
    arrays_.push_back(array.updates ? arrays_[placed.home]
                                    : memory_.allocate<std::byte>(stagger + padded) + stagger);
    steps_.push_back(placed.layout.steps.data());
    if (array.role == Role::output) continue;
    std::vector<std::byte>& stored = stored_inputs_.emplace_back(array.bytes(pattern_.sizes));
    store_elements(array.element, pattern_[ArrayId{i}], stored.data());
    host_inputs_.push_back(stored.data());
    fill_input(i);
  }
}

std::size_t Workload::bytes() const { return count() * item_bytes(operation_, sizes_); }

void Workload::fill_input(std::size_t array) const {
  const std::vector<std::byte>& stored = stored_inputs_[array];
  const std::size_t bytes = operation_.arrays[array].bytes(sizes_);
  auto* values = static_cast<std::byte*>(arrays_[array]);
  memory_.copy(values, stored.data(), stored.size());
  for (std::size_t done = stored.size(); done < bytes; done *= 2)
    memory_.copy(values + done, values, std::min(done, bytes - done));
}

PreparedCall Workload::prepare(const Kernel& kernel) const {
  const Arguments arguments{sizes_, arrays_.data(), memory_.stream(), steps_.data(), host_inputs_.data()};
  if (kernel.prepare) return kernel.prepare(arguments);
  return {[call = kernel.call, arguments] { return call(arguments); }, [] { return 0; }};
}

Call Workload::read_outputs(std::size_t first) const {
  Call outputs = blank_call(operation_, pattern_.sizes, Role::output);
  for (const ArrayId id : operation_.arrays_of(Role::output)) {
    const ArraySpec& array = operation_[id];
    std::vector<std::byte> stored(array.bytes(pattern_.sizes));
    const auto* values = static_cast<const std::byte*>(arrays_[static_cast<std::size_t>(id)]);
    const std::size_t skipped = array.has_items ? first * array.size(sizes_) * size_of(array.element) : 0;
    memory_.copy(stored.data(), values + skipped, stored.size());
    load_elements(array.element, stored.data(), outputs[id]);
    if (array.scope == Scope::item || count() == pattern_.count()) continue;
    // A sum or a total over the repeated pattern is that many times the pattern's.
    for (double& value : outputs[id])
      value /= static_cast<double>(count()) / static_cast<double>(pattern_.count());
  }
  return outputs;
}

std::string Workload::check(const PreparedCall& call, const Contract& contract,
                            const std::string& backend) const {
  // The last contender's outputs must not pass for this one's.
  for (const ArrayId id : operation_.arrays_of(Role::output)) {
    if (const auto input = operation_[id].updates) {
      fill_input(static_cast<std::size_t>(*input));
      continue;
    }
    const std::vector poison(operation_[id].bytes(pattern_.sizes), std::byte{0xff});
    auto* values = static_cast<std::byte*>(arrays_[static_cast<std::size_t>(id)]);
    for (const std::size_t end : {poison.size(), operation_[id].bytes(sizes_)})
      memory_.copy(values + end - poison.size(), poison.data(), poison.size());
  }
  {
    const KernelWatch watch;
    int status = call.run();
    if (status == 0) status = call.fetch();
    if (status != 0) return fmt::format("it returned {}", status);
    if (memory_.device() != nullptr) memory_.device()->synchronize();
  }
  Oracle oracle(operation_, pattern_);
  const Trial trial(operation_, pattern_, oracle, contract,
                    {{read_outputs(0), read_outputs(count() - pattern_.count())}}, Trial::Failures::confirmed,
                    backend);
  const double more_for_length =
      contract.compensated ? 0 : operation_.budget.per_item * static_cast<double>(count());
  for (const Fault& fault : trial.faults()) {
    if (fault.error > fault.budget + more_for_length) return trial.explain(fault);
  }
  return "";
}

}  // namespace ulpgate
