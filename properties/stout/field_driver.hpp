// Smears a field on any backend. Refers to the field, which it may change.
#pragma once

#include <ulpgate/core/gauge_field.hpp>
#include <ulpgate/engine/execute/workspace.hpp>

namespace ulpgate::stout {

class FieldDriver {
 public:
  virtual ~FieldDriver() = default;

  /// On a device it may only enqueue the work.
  virtual void step() = 0;
  /// Of the field after the steps so far.
  virtual double plaquette() = 0;
  /// The device on which the field stays from step to step, or null.
  virtual Device* device() const { return nullptr; }
};

/// The key of the kernel that smears on this backend: `stout.step`, or else `stout.exp` in f64 with the
/// staples summed on the host. Empty if it has neither.
std::string smearing_kernel_of(const Backend& backend);

/// `kernel` is one of those two keys.
std::unique_ptr<FieldDriver> open_field_driver(const Catalog& catalog, const Backend& backend,
                                               const std::string& kernel, Field& field,
                                               const Smearing& smearing, std::size_t threads);

inline constexpr const char* exponential_key = "stout.exp/f64";

}  // namespace ulpgate::stout
