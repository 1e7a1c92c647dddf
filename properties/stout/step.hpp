// A whole smearing step, and the plaquette after it, as one operation.
#pragma once

#include <ulpgate/device/stout/smearer.hpp>
#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate::stout {

inline constexpr const char* step_key = "stout.step/f64";

/// In the order of the kernel's arguments. The count is the number of sites, and lt follows from it.
struct StepArrays {
  static constexpr ArrayId rho{0}, spatial{1}, lx{2}, ly{3}, lz{4}, links{5}, plaquette{6}, smeared{7};
};

/// From the count, and the first three extents.
inline Lattice lattice_of(std::size_t sites, std::size_t lx, std::size_t ly, std::size_t lz) {
  return {{lx, ly, lz, sites / (lx * ly * lz)}};
}

Operation declare_step();
void add_step_reference(Operation& operation);

using SmearerSource = std::function<std::unique_ptr<Smearer>(const Lattice&, double* links, Stream)>;

/// Its prepared form keeps the field from one `run` to the next, and `fetch` writes the outputs.
Kernel step_kernel_of(const SmearerSource& source, bool on_device = false);

}  // namespace ulpgate::stout
