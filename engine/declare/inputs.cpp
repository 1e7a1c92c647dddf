// Copies, rounds and compares a call's values. A 64-bit integer's remainder always goes along with its value.
#include <ulpgate/engine/declare/inputs.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace ulpgate {
namespace {

template <class View, class Visitor>
void for_each_input(const Operation& operation, View item, Scope scope, Visitor visit) {
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    if (array.role == Role::input && array.scope == scope) visit(array, item[ArrayId{i}]);
  }
}

void round_inputs(const Operation& operation, Draft item, Scope scope) {
  for_each_input(operation, item, scope, [](const ArraySpec& array, std::span<double> values) {
    if (array.element == Element::f32) {
      // The conversion would make a signalling NaN quiet.
      for (double& value : values) value = std::isnan(value) ? value : static_cast<float>(value);
    } else if (array.element != Element::f64) {
      for (double& value : values) value = round_to(array.element, value);
    }
  });
}

// Code that changes a value knows nothing of its remainder, which may then belong to it no longer.
void drop_stale_remainders(const Operation& operation, Draft item, Scope scope) {
  for (std::size_t array = 0; array < operation.arrays.size(); ++array) {
    if (operation.arrays[array].scope != scope) continue;
    const Element element = operation.arrays[array].element;
    const std::span<double> remainders = item.remainders(ArrayId{array});
    for (std::size_t i = 0; i < remainders.size(); ++i) {
      const double value = item[ArrayId{array}][i];
      const long double exact = static_cast<long double>(value) + remainders[i];
      if (!holds_integer(element, exact) || round_to(element, static_cast<double>(exact)) != value)
        remainders[i] = 0;
    }
  }
}

// Calls `copy` with a column's values and those of the column that they go to, and then with any remainders.
template <class Copy>
void copy_column(const Column& from, Column& to, Copy copy) {
  copy(from.values, to.values);
  if (from.remainders.empty()) return;
  to.remainders.resize(to.values.size());
  copy(from.remainders, to.remainders);
}

// A call of other sizes that lies in memory as this one does.
Call blank_like(const Operation& operation, const Call& call, const Sizes& sizes, Role role) {
  Call blank = blank_call(operation, sizes, role);
  blank.strides = call.strides;
  return blank;
}

void copy_corner(std::span<const double> from, std::span<const std::size_t> from_axes, std::span<double> to,
                 std::span<const std::size_t> to_axes, KeptEnd kept) {
  if (from.empty() || to.empty()) return;
  if (from_axes.empty()) {
    to[0] = from[0];
    return;
  }
  const std::size_t entries = std::min(from_axes[0], to_axes[0]);
  const std::size_t skipped = kept == KeptEnd::back ? from_axes[0] - entries : 0;
  const std::size_t from_step = from.size() / from_axes[0];
  const std::size_t to_step = to.size() / to_axes[0];
  for (std::size_t i = 0; i < entries; ++i) {
    copy_corner(from.subspan((skipped + i) * from_step, from_step), from_axes.subspan(1),
                to.subspan(i * to_step, to_step), to_axes.subspan(1), kept);
  }
}

template <class Test>
bool all_inputs(const Operation& operation, Item item, Test holds) {
  bool all = true;
  for (const Scope scope : {Scope::call, Scope::item}) {
    for_each_input(operation, item, scope, [&](const ArraySpec& array, std::span<const double> values) {
      all = all && std::ranges::all_of(values, [&](double value) { return holds(array, value); });
    });
  }
  return all;
}

// An admitted value belongs to the domain whatever a predicate such as `x <= 88` makes of it. The rest of the
// item must still be valid, with some plain number in that value's place.
bool is_valid_but_for_admitted_values(const Operation& operation, Item item) {
  for (const double plain : {1.0, 0.0, -1.0, 0.5, 2.0, 100.0, -100.0}) {
    Call other = !operation.splits_items() ? item.call()
                                           : select_items(operation, item.call(), std::array{item.index()});
    for (Column& column : other.columns)
      std::ranges::replace_if(
          column.values, [](double value) { return !std::isfinite(value); }, plain);
    if (operation.domain.contains(Item(other, 0))) return true;
  }
  return false;
}

}  // namespace

Call blank_call(const Operation& operation, const Sizes& sizes, Role role) {
  Call call{sizes, std::vector<Column>(operation.arrays.size())};
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    if (array.role != role) continue;
    call.columns[i] = {std::vector<double>(array.length(sizes)), array.is_split ? array.size(sizes) : 0};
  }
  return call;
}

Call blank_call(const Operation& operation, std::size_t count, Role role) {
  return blank_call(operation, Sizes{count}, role);
}

bool sizes_are_valid(const Operation& operation, const Sizes& sizes) {
  const auto is_within = [](const SizeSpec& size, std::size_t value) {
    return size.least <= value && value <= size.most;
  };
  return std::ranges::equal(operation.sizes, sizes, is_within) && operation.sizes_fit(sizes);
}

std::vector<std::size_t> places_below(std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Call select_items(const Operation& operation, const Call& call, std::span<const std::size_t> items,
                  Role role) {
  const Sizes sizes = with_count(call.sizes, items.size());
  Call selected = blank_like(operation, call, sizes, role);
  for (const ArrayId id : operation.arrays_of(role)) {
    if (!operation[id].has_items) {
      copy_column(call.column(id), selected.column(id), [](const auto& from, auto& to) { to = from; });
      continue;
    }
    const std::size_t size = operation[id].size(sizes);
    copy_column(call.column(id), selected.column(id), [&](const auto& from, auto& to) {
      for (std::size_t i = 0; i < items.size(); ++i)
        std::copy_n(from.data() + call.source_of(items[i]) * size, size, to.data() + i * size);
    });
  }
  return selected;
}

Call call_of_result(const Operation& operation, const Call& call, std::size_t result) {
  const bool stands_alone =
      !call.large && operation.has_item_results() && sizes_are_valid(operation, with_count(call.sizes, 1));
  return stands_alone ? select_items(operation, call, std::array{result}) : call;
}

Call realistic_item(const Operation& operation, const Sizes& sizes, Random& random, const Region* other) {
  Call call = blank_call(operation, sizes);
  for (const Scope scope : {Scope::call, Scope::item}) {
    const Region* region = other != nullptr && other->scope == scope ? other : operation.first_region(scope);
    if (region == nullptr) continue;
    region->generate(random, Draft(call, 0));
    settle_inputs(operation, Draft(call, 0), scope);
  }
  return call;
}

Call written_out(const Operation& operation, const Call& call) {
  return call.period == 0 ? call : select_items(operation, call, places_below(call.count()));
}

Call repeat_items(const Operation& operation, const Call& call, std::size_t count) {
  if (call.count() > 0 && count > call.count() && operation.splits_items()) {
    Call longer = written_out(operation, call);
    longer.period = std::exchange(longer.sizes[0], count);
    return longer;
  }
  std::vector<std::size_t> items(call.count() == 0 ? 0 : count);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = i % call.count();
  return select_items(operation, call, items);
}

Call crop(const Operation& operation, const Call& call, const Sizes& sizes, KeptEnd kept) {
  if (call.period > 0 && sizes[0] != call.count())
    return crop(operation, written_out(operation, call), sizes, kept);
  const Sizes listed = call.period > 0 ? with_count(sizes, call.period) : sizes;
  Call cropped = blank_like(operation, call, listed, Role::input);
  cropped.sizes = sizes;
  cropped.period = call.period;
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    copy_column(call.column(id), cropped.column(id), [&](const auto& from, auto& to) {
      copy_corner(from, operation[id].extents(call.listed_sizes()), to, operation[id].extents(listed), kept);
    });
  }
  return cropped;
}

void append_items(const Operation& operation, const Call& source, Call& call) {
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    if (!operation[id].has_items) continue;
    Column& column = call.column(id);
    const std::size_t before = column.values.size();
    column.values.resize(before + source[id].size());
    if (!column.remainders.empty()) column.remainders.resize(column.values.size());
    copy_column(source.column(id), column,
                [&](const auto& from, auto& to) { std::ranges::copy(from, to.data() + before); });
  }
  call.sizes[0] += source.count();
}

bool is_constant_along(const ArraySpec& array, const Call& call, ArrayId id, std::size_t axis) {
  Call constant = call;
  make_constant_along(array, constant, id, axis);
  return std::ranges::equal(std::as_bytes(std::span(call[id])), std::as_bytes(std::span(constant[id]))) &&
         call.column(id).remainders == constant.column(id).remainders;
}

void make_constant_along(const ArraySpec& array, Call& call, ArrayId id, std::size_t axis) {
  const std::vector<std::size_t> extents = array.extents(call.listed_sizes());
  const std::size_t inner = product_of(std::span(extents).subspan(axis + 1));
  for (std::vector<double>* part : {&call.column(id).values, &call.column(id).remainders}) {
    for (std::size_t i = 0; i < part->size(); ++i)
      (*part)[i] = (*part)[i - i / inner % extents[axis] * inner];
  }
}

void clear_inputs(const Operation& operation, Draft item, Scope scope) {
  for_each_input(operation, item, scope,
                 [](const ArraySpec&, std::span<double> values) { std::ranges::fill(values, 0.0); });
  drop_stale_remainders(operation, item, scope);
}

void settle_inputs(const Operation& operation, Draft item, Scope scope) {
  round_inputs(operation, item, scope);
  if (scope == Scope::item) {
    operation.domain.repair(item);
    round_inputs(operation, item, scope);
  }
  drop_stale_remainders(operation, item, scope);
}

bool same_value(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool is_admitted(const ArraySpec& array, double value) {
  return std::isfinite(value) || std::ranges::any_of(array.admitted, [value](double admitted) {
           return same_value(admitted, value);
         });
}

bool wants_nan(const Operation& operation) {
  return operation.measure.strict || std::ranges::any_of(operation.arrays, [](const ArraySpec& array) {
           return is_admitted(array, NAN);
         });
}

bool has_finite_inputs(const Operation& operation, Item item) {
  return all_inputs(operation, item, [](const ArraySpec&, double value) { return std::isfinite(value); });
}

bool in_domain(const Operation& operation, Item item) {
  if (has_finite_inputs(operation, item)) return operation.domain.contains(item);
  return all_inputs(operation, item, is_admitted) &&
         (operation.domain.contains(item) || is_valid_but_for_admitted_values(operation, item));
}

std::vector<Wanted> plain_answer(const Operation& operation, Item item) {
  if (operation.references.empty()) return {};
  std::vector<Wanted> wanted(operation.result_size(item.call().sizes));
  operation.references[operation.is_screened ? 1 : 0](item, wanted);
  return wanted;
}

void narrow(Operation& operation, const Predicate& kept) {
  for (Predicate* part : {&operation.allowed, &operation.configured})
    *part = [kept, before = *part](Item item) { return kept(item) && before(item); };
  operation.narrowed = true;
}

void narrow_to(Operation& operation, const Quantity& quantity, double low, double high) {
  narrow(operation, [=, of = quantity.of](Item item) { return low <= of(item) && of(item) <= high; });
}

bool settle_call(const Operation& operation, Call& call) {
  if (!sizes_are_valid(operation, call.whole_sizes())) return false;
  settle_inputs(operation, Draft(call, 0), Scope::call);
  for (std::size_t i = 0; i < operation.views(call.listed_sizes()); ++i) {
    const Draft item(call, i);
    settle_inputs(operation, item, Scope::item);
    if (!is_allowed(operation, item)) return false;
  }
  return true;
}

bool nudge(const Operation& operation, Random& random, double reach, Draft item) {
  const double share = random.pick({1.0, 1.0, 0.3, 0.05});
  for (const ArrayId id : operation.inputs_in(Scope::item)) {
    const std::span<double> values = item[id];
    // Whole numbers move by at least one, or rounding would put them back.
    const double least = is_floating(operation[id].element) ? 0 : 1;
    for (double& value : values) {
      if ((values.size() == 1 || random.chance(share)) && std::isfinite(value))
        value += random.uniform(-1, 1) * (least + reach * std::abs(value));
    }
  }
  settle_inputs(operation, item, Scope::item);
  return is_allowed(operation, item);
}

bool same_bits(const Operation& operation, Role role, Item a, Item b) {
  const auto same = [](const double* first, const double* second, std::size_t values) {
    return values == 0 || std::memcmp(first, second, values * sizeof(double)) == 0;
  };
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    if (operation.arrays[i].role != role || operation.arrays[i].scope != Scope::item) continue;
    const std::span<const double> values = a[ArrayId{i}];
    if (!same(values.data(), b[ArrayId{i}].data(), values.size())) return false;
    const std::span<const double> of_a = a.remainders(ArrayId{i});
    const std::span<const double> of_b = b.remainders(ArrayId{i});
    const auto is_zero = [](double remainder) { return remainder == 0; };
    if (of_a.size() == of_b.size() ? !std::ranges::equal(of_a, of_b)
                                   : !std::ranges::all_of(of_a.empty() ? of_b : of_a, is_zero))
      return false;
  }
  return true;
}

std::uint64_t fingerprint(const Operation& operation, Item item, Scope scope, std::uint64_t seed) {
  std::uint64_t hash = seed;
  for_each_input(operation, item, scope, [&](const ArraySpec&, std::span<const double> values) {
    for (const double value : values) {
      hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15U, 29) + 1;
    }
    hash = mix(hash, values.size());
  });
  for (std::size_t array = 0; array < operation.arrays.size(); ++array) {
    if (operation.arrays[array].scope != scope) continue;
    for (const double remainder : item.remainders(ArrayId{array}))
      hash = remainder == 0 ? hash : mix(hash, std::bit_cast<std::uint64_t>(remainder));
  }
  return hash;
}

}  // namespace ulpgate
