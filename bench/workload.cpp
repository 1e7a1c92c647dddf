// Repeats a short realistic call to fill the arrays, so that the reference can check both of their ends. At a
// named shape it repeats the listed part of a large call, and checks that call's sample.
#include <ulpgate/bench/workload.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/generate/large.hpp>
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
constexpr double small_allowance = 1.0 / 16;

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

using Extents = std::span<const std::size_t>;

void append_repeated(const std::byte* listed, Extents from, Extents to, std::size_t width,
                     std::vector<std::byte>& whole) {
  if (std::ranges::equal(from, to)) {
    whole.insert(whole.end(), listed, listed + width * product_of(to));
    return;
  }
  for (std::size_t i = 0; i < to[0]; ++i)
    append_repeated(listed + i % from[0] * product_of(from.subspan(1)) * width, from.subspan(1),
                    to.subspan(1), width, whole);
}

// Where a listed value comes first in the whole array, or last.
std::size_t place_in_whole(std::size_t offset, Extents listed, Extents whole, bool is_last) {
  std::size_t place = 0;
  for (std::size_t axis = whole.size(), step = 1; axis-- > 0; offset /= listed[axis], step *= whole[axis]) {
    const std::size_t index = offset % listed[axis];
    place += step * (index + (is_last ? (whole[axis] - 1 - index) / listed[axis] * listed[axis] : 0));
  }
  return place;
}

const Waiver* waiver_for(const Fault& fault, const Audit& audit) {
  const auto found = std::ranges::find_if(audit.waivers, [&](const Waiver& waiver) {
    return (waiver.kind.empty() || waiver.kind == fault.kind) && fault.error <= waiver.ceiling;
  });
  return found == audit.waivers.end() ? nullptr : &*found;
}

}  // namespace

Workload::Workload(const Operation& operation, std::size_t bytes, Device* device)
    : operation_(operation), memory_(device, 1) {
  draw_ = [sweep = std::make_shared<Sweep>(operation, 1, Effort::quick),
           sizes = pattern_sizes(operation, bytes)](std::uint32_t variant) {
    return sweep->sample(sweep->realistic_region(), sizes, variant).call;
  };
  Call first = draw_(0);
  sizes_ = first.sizes;
  if (operation.splits_items() || !operation.has_sized_shapes()) {
    const std::size_t items = std::min(bytes / item_bytes(operation, sizes_), operation.sizes[0].most);
    sizes_[0] *= std::max<std::size_t>(1, items / std::max<std::size_t>(1, first.count()));
  }
  add_inputs(std::move(first));
  lay_out();
}

Workload::Workload(const Operation& operation, const Sizes& sizes, Device* device)
    : operation_(operation), memory_(device, 1), sizes_(sizes) {
  // A kernel's outputs are checked many times, so the sample is a small one where it can be.
  const double allowance =
      listing_for(operation, sizes, small_allowance) ? small_allowance : allowance_of_a_named_shape;
  const std::optional<Sizes> listed = listing_for(operation, sizes, allowance);
  if (!listed) throw InputError(operation.key(), "the reference is too slow to check a kernel at this shape");
  draw_ = [=, sweep = std::make_shared<Sweep>(operation, 1, Effort::quick),
           &operation](std::uint32_t variant) {
    PlannedCall planned =
        sweep->plan_sample(sweep->realistic_region(), sizes, operation.views(*listed), variant);
    planned.listed = *listed;
    planned.allowance = allowance;
    Batch batch = sweep->make(planned);
    if (batch.is_void)
      throw InputError(operation.key(), "no realistic input of this shape lies in the domain");
    return std::move(batch.call);
  };
  add_inputs(draw_(0));
  lay_out();
}

void Workload::add_inputs(Call call) {
  Inputs& inputs = inputs_.emplace_back(Inputs{std::move(call)});
  for (const ArrayId id : operation_.arrays_of(Role::input)) {
    const ArraySpec& array = operation_[id];
    std::vector<std::byte> listed(array.bytes(inputs.call.sizes));
    store_elements(array.element, inputs.call[id], listed.data());
    if (!inputs.call.large) {
      inputs.stored.push_back(std::move(listed));
      continue;
    }
    inputs.stored.emplace_back().reserve(array.bytes(sizes_));
    append_repeated(listed.data(), array.extents(inputs.call.sizes), array.extents(sizes_),
                    size_of(array.element), inputs.stored.back());
  }
}

void Workload::lay_out() {
  const Operation& operation = operation_;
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
    host_inputs_.push_back(inputs_[0].stored[i].data());
    fill_input(i, false);
  }
}

std::size_t Workload::bytes() const { return count() * item_bytes(operation_, sizes_); }

void Workload::fill_input(std::size_t array, bool only_the_ends) const {
  const std::vector<std::byte>& stored = inputs_[current_].stored[array];
  const std::size_t bytes = operation_.arrays[array].bytes(sizes_);
  auto* values = static_cast<std::byte*>(arrays_[array]);
  memory_.copy(values, stored.data(), stored.size());
  // A total depends on all items.
  const auto is_total = [](const ArraySpec& one) {
    return one.role == Role::output && one.scope != Scope::item;
  };
  if (only_the_ends && bytes > stored.size() && std::ranges::none_of(operation_.arrays, is_total))
    return memory_.copy(values + bytes - stored.size(), stored.data(), stored.size());
  for (std::size_t done = stored.size(); done < bytes; done *= 2)
    memory_.copy(values + done, values, std::min(done, bytes - done));
}

void Workload::change_inputs() {
  if (draw_ && (pattern().large || values_in(operation_, pattern().sizes) <= most_checked_values)) {
    if (Call other = draw_(1); other.sizes == pattern().sizes) add_inputs(std::move(other));
  }
  draw_ = nullptr;
  if (inputs_.size() == 1) return;
  current_ = 1 - current_;
  for (std::size_t i = 0; i < host_inputs_.size(); ++i) {
    host_inputs_[i] = inputs_[current_].stored[i].data();
    fill_input(i, true);
  }
}

PreparedCall Workload::prepare(const Kernel& kernel) const {
  const Arguments arguments{sizes_, arrays_.data(), memory_.stream(), steps_.data(), host_inputs_.data()};
  if (kernel.prepare) return kernel.prepare(arguments);
  return {[call = kernel.call, arguments] { return call(arguments); }, [] { return 0; }};
}

Call Workload::read_outputs(std::size_t first) const {
  Call outputs = blank_call(operation_, pattern().sizes, Role::output);
  for (const ArrayId id : operation_.arrays_of(Role::output)) {
    const ArraySpec& array = operation_[id];
    std::vector<std::byte> stored(array.bytes(pattern().sizes));
    const auto* values = static_cast<const std::byte*>(arrays_[static_cast<std::size_t>(id)]);
    const std::size_t skipped = array.has_items ? first * array.size(sizes_) * size_of(array.element) : 0;
    memory_.copy(stored.data(), values + skipped, stored.size());
    load_elements(array.element, stored.data(), outputs[id]);
    if (array.scope == Scope::item || count() == pattern().count()) continue;
    // A sum or a total over the repeated pattern is that many times the pattern's.
    for (double& value : outputs[id])
      value /= static_cast<double>(count()) / static_cast<double>(pattern().count());
  }
  return outputs;
}

// Each listed value is judged where it comes first, and where it comes last.
Outcome Workload::read_sample() const {
  const Call& call = pattern();
  Outcome outcome{{2, Call{call.sizes, std::vector<Column>(operation_.arrays.size())}}};
  outcome.positions.assign(2, std::vector<std::vector<std::uint64_t>>(operation_.arrays.size()));
  for (const ArrayId id : operation_.arrays_of(Role::output)) {
    const ArraySpec& array = operation_[id];
    const std::size_t width = size_of(array.element);
    const auto* whole = static_cast<const std::byte*>(arrays_[static_cast<std::size_t>(id)]);
    if (memory_.device() != nullptr) {
      fetched_.resize(std::max(fetched_.size(), array.bytes(sizes_)));
      memory_.copy(fetched_.data(), whole, array.bytes(sizes_));
      whole = fetched_.data();
    }
    const std::vector<std::size_t> listed_extents = array.extents(call.sizes);
    const std::vector<std::size_t> whole_extents = array.extents(sizes_);
    const std::span<const std::size_t> sample = call.sample_of(id);
    const std::size_t judged = call.judged_values(id, array);
    const std::size_t length = array.seen_length(call.sizes);
    for (std::size_t run = 0; run < outcome.outputs.size(); ++run) {
      Column& column = outcome.outputs[run].column(id) = {
          std::vector<double>(judged * (array.is_split ? call.count() : 1)), array.is_split ? judged : 0};
      for (std::size_t i = 0; i < column.values.size(); ++i) {
        const std::size_t offset = i / judged * length + (sample.empty() ? i % judged : sample[i % judged]);
        const std::size_t place = place_in_whole(offset, listed_extents, whole_extents, run == 1);
        outcome.positions[run][static_cast<std::size_t>(id)].push_back(place);
        load_elements(array.element, &whole[place * width], std::span(column.values).subspan(i, 1));
      }
    }
  }
  return outcome;
}

void Workload::spoil_outputs() const {
  for (const ArrayId id : operation_.arrays_of(Role::output)) {
    if (const auto input = operation_[id].updates) {
      fill_input(static_cast<std::size_t>(*input), true);
      continue;
    }
    const std::size_t bytes = operation_[id].bytes(pattern().whole_sizes());
    poison_.resize(std::max(poison_.size(), bytes), std::byte{0xff});
    auto* values = static_cast<std::byte*>(arrays_[static_cast<std::size_t>(id)]);
    for (const std::size_t end : std::set{bytes, operation_[id].bytes(sizes_)})
      memory_.copy(values + end - bytes, poison_.data(), bytes);
  }
}

void Workload::check(const PreparedCall& call, Audit& audit) {
  spoil_outputs();
  const int status = [&] {
    const KernelWatch watch;
    return call.run();
  }();
  judge(call, status, audit);
}

void Workload::check_repeated(const PreparedCall& call, Audit& audit) {
  if (std::ranges::none_of(operation_.arrays,
                           [](const ArraySpec& array) { return array.updates.has_value(); }))
    judge(call, 0, audit);
}

void Workload::judge(const PreparedCall& call, int status, Audit& audit) {
  {
    const KernelWatch watch;
    if (status == 0) status = call.fetch();
    if (status == 0 && memory_.device() != nullptr) memory_.device()->synchronize();
  }
  if (audit.fault.empty() && status != 0) audit.fault = fmt::format("it returned {}", status);
  if (!audit.fault.empty()) return;
  Inputs& inputs = inputs_[current_];
  Outcome outcome = inputs.call.large
                        ? read_sample()
                        : Outcome{{read_outputs(0), read_outputs(count() - inputs.call.count())}};
  const auto is_same = [](const Call& a, const Call& b) {
    return std::ranges::equal(a.columns, b.columns, {}, &Column::values, &Column::values);
  };
  if (std::ranges::equal(outcome.outputs, audit.passed[current_], is_same)) return;
  audit.passed[current_] = outcome.outputs;
  if (!inputs.oracle) inputs.oracle = std::make_unique<Oracle>(operation_, inputs.call);
  const Contract& contract = audit.backend->contract;
  const Trial trial(operation_, inputs.call, *inputs.oracle, contract, std::move(outcome),
                    Trial::Failures::confirmed, audit.backend->name);
  const double more_for_length = contract.compensated || inputs.call.large
                                     ? 0
                                     : operation_.budget.per_item * static_cast<double>(count());
  for (const Fault& fault : trial.faults()) {
    if (fault.error <= fault.budget + more_for_length) continue;
    const Waiver* waiver = waiver_for(fault, audit);
    if (waiver == nullptr) {
      audit.fault = trial.explain(fault);
      return;
    }
    audit.excuse = waiver->reason;
  }
}

}  // namespace ulpgate
