// Judges smearing on a whole field.
#pragma once

#include <ulpgate/properties/common/measurement.hpp>
#include <ulpgate/readers/gauge/gauge_file.hpp>

namespace ulpgate::stout {

inline constexpr double plaquette_budget = 1e-12;

/// A generated field: as rough as a real one, close to the identity, or the identity, where every Q is 0.
enum class Start { rough, weak, cold };
constexpr std::array<std::string_view, 3> enum_names(Start) { return {"rough", "weak", "cold"}; }

/// Each worker reads the field for itself, so that only one copy is in memory at a time.
struct SmearRequest {
  BackendSource source;
  /// Empty for a generated field.
  std::string file;
  double rho = 0.1;
  std::size_t steps = 1;
  bool spatial = false;
  std::size_t threads = 1;
  /// Four, or none: for a file that does not state them, or for a generated field.
  std::vector<std::size_t> extents;
  Start start = Start::rough;
  ULPGATE_FIELDS(source, file, rho, steps, spatial, threads, extents, start)

  Smearing smearing() const { return {rho, steps, spatial}; }
  GaugeFile load() const;
};

/// The Q of the first step, for every smeared link or an evenly spread sample, as calls of `exponential`.
/// Throws InputError if rho takes one outside the domain.
std::vector<Call> field_generators(const Operation& exponential, const Field& field,
                                   const Smearing& smearing);

/// How many of the items lie below, on and above one cut-off.
struct Sides {
  std::string cutoff;
  std::size_t below = 0;
  std::size_t on = 0;
  std::size_t above = 0;
  ULPGATE_FIELDS(cutoff, below, on, above)
};

std::vector<Sides> count_sides(const Operation& operation, const std::vector<Call>& calls);

Measurement judge_backend(const Runner& runner, SmearRequest request, double reference);

void add_smear_task(Catalog& catalog);

struct ReferencePlaquette {
  double before = 0;
  double after = 0;
  /// `after`, to as many digits as its precision supports.
  std::string text;
  /// What it was computed in.
  std::string precision;
};

/// Small fields are smeared in MPFR, and large ones in long double.
ReferencePlaquette reference_plaquette(Field field, const Smearing& smearing, std::size_t threads);

}  // namespace ulpgate::stout
