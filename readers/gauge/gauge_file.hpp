// Reads a gauge field as other programs store it.
#pragma once

#include <istream>
#include <optional>
#include <string>

#include <ulpgate/core/gauge_field.hpp>

namespace ulpgate::stout {

struct GaugeFile {
  Field field;
  /// The format, and what was confirmed.
  std::string description;
};

/// Reads NERSC, ILDG or MILC. Throws InputError if the size, the checksum or the header's plaquette is wrong;
/// the first two are found before the field is allocated.
/// `extents` is for a file that does not state its own.
GaugeFile read_gauge(std::istream& stream, const std::string& name,
                     const std::optional<Lattice>& extents = {});
GaugeFile read_gauge(const std::string& path, const std::optional<Lattice>& extents = {});

/// Throws InputError, which names `source`, if such a field does not fit in this machine's memory.
void require_memory(const Lattice& lattice, const std::string& source);

/// Re tr / 3, averaged over all sites and all six planes.
double mean_plaquette(const Field& field);

}  // namespace ulpgate::stout
