// Lays out the outputs of one result side by side.
#include <ulpgate/engine/declare/answer.hpp>

namespace ulpgate {

AnswerLayout::AnswerLayout(const Operation& operation) : measured_(operation.arrays.size()) {
  bool varies = false;
  for (const ArrayId id : operation.measured_outputs()) {
    measured_[static_cast<std::size_t>(id)] = operation[id];
    varies |= operation[id].is_sized() || operation[id].has_items != operation[id].is_split;
  }
  if (!varies) fixed_ = offsets_at({0});
}

std::vector<std::size_t> AnswerLayout::offsets_at(const Sizes& sizes) const {
  std::vector<std::size_t> offsets{0};
  for (const std::optional<ArraySpec>& array : measured_)
    offsets.push_back(offsets.back() + (array ? array->seen_length(sizes) : 0));
  return offsets;
}

const std::vector<std::size_t>& AnswerLayout::offsets(const Call& call,
                                                      std::vector<std::size_t>& scratch) const {
  return fixed_.empty() ? scratch = offsets_at(call.sizes) : fixed_;
}

}  // namespace ulpgate
