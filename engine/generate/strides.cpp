// Draws strides that are tight, odd, aligned, negative, or past 32 bits, and the views that a framework
// makes.
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/plan.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

// The gaps are filled and checked, so a long array gets narrow ones.
constexpr std::int64_t most_spanned_values = std::int64_t{1} << 21U;
constexpr std::int64_t aligned_values = 64;
// A view may have a gap after every value.
constexpr std::size_t most_values_of_a_view = std::size_t{1} << 17U;

std::int64_t near_stride(Random& random, std::int64_t rows, std::int64_t row) {
  const std::int64_t odd = (row + 1) | 1;
  const std::int64_t aligned = (row / aligned_values + 1) * aligned_values;
  const std::int64_t any = row + 1 + static_cast<std::int64_t>(random.below(aligned_values / 4));
  std::int64_t stride = random.pick({row, odd, aligned, 2 * row, any});
  if (stride * rows > most_spanned_values) stride = row + 1;
  return random.chance(0.25) ? -stride : stride;
}

// Only the stride has to fit its type. Its multiples are the kernel's to compute in a wider one.
std::int64_t far_stride(std::int64_t offset, std::int64_t rows, std::int64_t row, Element type) {
  const auto most = static_cast<std::int64_t>(std::min(type_of(type).largest, 0x1p62));
  return std::max(row, std::min((offset + rows - 2) / (rows - 1) + 1, most));
}

// Axes in another order or with steps, one of them perhaps broadcast, or one field of records.
void add_view(const ArraySpec& array, ArrayId id, const Sizes& sizes, bool keeps_values, Random& random,
              std::vector<Stride>& strides) {
  const std::vector<std::size_t> extents = array.extents(sizes);
  std::vector<std::size_t> inner_first = places_below(array.strided_axes);
  std::ranges::reverse(inner_first);
  for (std::size_t i = random.chance(0.6) ? inner_first.size() : 0; i > 1; --i)
    std::swap(inner_first[i - 1], inner_first[random.below(i == 2 && extents.size() == 2 ? 1 : i)]);
  const bool broadcasts = array.may_broadcast && !keeps_values && random.chance(0.25);
  const std::size_t broadcast = broadcasts ? random.below(array.strided_axes) : SIZE_MAX;
  const bool has_gaps = random.chance(0.6);
  const bool is_signed = !array.has_positive_stride && type_of(array.stride_type.value()).lowest < 0;
  auto tight =
      static_cast<std::int64_t>(product_of(std::span(extents).subspan(array.strided_axes)) / array.parts());
  for (const std::size_t axis : inner_first) {
    const std::int64_t step = has_gaps ? random.pick({tight, tight + 1, 2 * tight, 3 * tight}) : tight;
    strides.push_back({id, axis, axis == broadcast ? 0 : is_signed && random.chance(0.15) ? -step : step});
    if (axis != broadcast) tight = step * static_cast<std::int64_t>(extents[axis]);
  }
  const auto width = static_cast<std::int64_t>(size_of(array.element));
  if (array.may_be_a_field && width > 1 && random.chance(0.3))
    strides.push_back(
        {id, extents.size(), width + random.pick({width / 2, std::int64_t{1}, width + width / 2})});
}

}  // namespace

std::vector<Stride> choose_strides(const Operation& operation, const Sizes& sizes,
                                   const PlannedCall& planned) {
  std::vector<Stride> strides;
  Random random(planned.spacing);
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const auto rows = static_cast<std::int64_t>(array.stride_type ? array.axes[0].of(sizes) : 0);
    if (rows == 0) continue;
    const bool may_be_a_view = (array.strided_axes > 1 || array.may_broadcast) && planned.spacing != 0 &&
                               planned.far.arrays.empty() && array.length(sizes) > 0 &&
                               array.length(sizes) <= most_values_of_a_view;
    if (may_be_a_view && random.chance(0.5)) {
      const bool keeps_values = array.role == Role::output || planned.straddled ||
                                std::ranges::count(operation.arrays, ArrayId{i}, &ArraySpec::updates) > 0;
      add_view(array, ArrayId{i}, sizes, keeps_values, random, strides);
      continue;
    }
    const std::int64_t row =
        std::max<std::int64_t>(static_cast<std::int64_t>(array.length(sizes) / array.parts()) / rows, 1);
    const NumberType& type = type_of(*array.stride_type);
    std::int64_t step = row;
    if (std::ranges::count(planned.far.arrays, ArrayId{i}) > 0 && rows > 1) {
      step = far_stride(planned.far.offset, rows, row, *array.stride_type);
    } else if (planned.spacing != 0 && planned.far.arrays.empty()) {
      step = near_stride(random, rows, row);
      if (array.has_positive_stride || type.lowest == 0) step = std::abs(step);
    }
    if (step != row && static_cast<double>(std::abs(step)) <= type.largest)
      strides.push_back({ArrayId{i}, 0, step});
  }
  std::ranges::sort(strides);
  return strides;
}

}  // namespace ulpgate
