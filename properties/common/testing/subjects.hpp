// Our kernels, called in this process, on whichever backends this machine runs.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/workspace.hpp>

namespace ulpgate::subjects {

const Catalog& catalog();
/// Every SIMD target that runs here, and cuda if there is a GPU.
const std::vector<const Backend*>& backends();
/// The GPU for cuda, and else null.
Device* device_of(const Backend& backend);

/// A call whose arrays go by name.
struct NamedCall {
  /// `count` items of one region, or of the realistic one.
  static NamedCall draw(const std::string& key, std::size_t count, std::uint32_t variant,
                        const std::string& region = "");

  std::vector<double>& operator[](const std::string& array);
  /// The raw outputs.
  NamedCall run(const Backend& backend) const;

  const Operation* operation = nullptr;
  Call call;
};

/// Infinite if any is NaN.
double largest_difference(std::span<const double> a, std::span<const double> b);

template <class T>
std::vector<T> download(const Workspace& memory, const T* array, std::size_t count) {
  std::vector<T> values(count);
  memory.copy(values.data(), array, count * sizeof(T));
  return values;
}

}  // namespace ulpgate::subjects
