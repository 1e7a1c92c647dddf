// The one place that names all families.
#include <ulpgate/properties/common/families.hpp>

#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/properties/clover/family.hpp>
#include <ulpgate/properties/edges/family.hpp>
#include <ulpgate/properties/phylo/family.hpp>
#include <ulpgate/properties/stout/family.hpp>

namespace ulpgate {

Catalog builtin_catalog() {
  Catalog catalog;
  add_backends(catalog);
  phylo::add_family(catalog);
  stout::add_family(catalog);
  clover::add_family(catalog);
  edges::add_family(catalog);
  // Workers make no sweeps, and start again after every crash.
  if (std::getenv(worker_variable) == nullptr) add_known_cases(catalog);
  return catalog;
}

}  // namespace ulpgate
