#pragma once

#include <string>

#include <ulpgate/core/gauge_field.hpp>

namespace ulpgate::stout {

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
