// The indices that a value depends on. A formula may have thousands, and a value only a few.
#pragma once

#include <algorithm>
#include <vector>

namespace ulpgate::formula {

class IndexSet {
 public:
  bool operator[](int index) const { return std::ranges::find(list_, index) != list_.end(); }
  bool any() const { return !list_.empty(); }
  bool none() const { return list_.empty(); }
  /// Ascending.
  const std::vector<int>& list() const { return list_; }

  bool meets(const IndexSet& other) const {
    return std::ranges::any_of(list_, [&](int index) { return other[index]; });
  }
  bool includes(const IndexSet& other) const { return std::ranges::includes(list_, other.list_); }
  bool operator==(const IndexSet&) const = default;

  IndexSet& set(int index) {
    if (!(*this)[index]) list_.insert(std::ranges::lower_bound(list_, index), index);
    return *this;
  }
  IndexSet& reset(int index) {
    std::erase(list_, index);
    return *this;
  }
  IndexSet& operator|=(const IndexSet& other) {
    for (const int index : other.list_) set(index);
    return *this;
  }

 private:
  std::vector<int> list_;
};

}  // namespace ulpgate::formula
