// Draws strides that are tight, odd, aligned, negative, or past 32 bits.
#include <ulpgate/engine/generate/plan.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

// The gaps are filled and checked, so a long array gets narrow ones.
constexpr std::int64_t most_spanned_values = std::int64_t{1} << 21U;
constexpr std::int64_t aligned_values = 64;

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

}  // namespace

std::vector<Stride> choose_strides(const Operation& operation, const Sizes& sizes,
                                   const PlannedCall& planned) {
  std::vector<Stride> strides;
  Random random(planned.spacing);
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const auto rows = static_cast<std::int64_t>(array.stride_type ? array.axes[0].of(sizes) : 0);
    if (rows == 0) continue;
    const std::int64_t row = std::max<std::int64_t>(static_cast<std::int64_t>(array.length(sizes)) / rows, 1);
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
  return strides;
}

}  // namespace ulpgate
