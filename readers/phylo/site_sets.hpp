// Sets of an alignment's sites, as NEXUS and RAxML-NG's partitions write them.
#pragma once

#include <map>

#include <ulpgate/readers/phylo/scanner.hpp>

namespace ulpgate::phylo {

/// Whether each site is a member.
using SiteSet = std::vector<bool>;
/// By the `nexus_key` of their names.
using NamedSets = std::map<std::string, SiteSet>;

/// Reads members up to a ';' or the end: 5, 1-9, 2-.\3, ALL or a set's name. Sites count from 1.
SiteSet read_site_set(Scanner& scanner, std::size_t sites, const NamedSets& named);

/// Reads a 0 or a 1 for each site, up to a ';'.
SiteSet read_site_vector(Scanner& scanner, std::size_t sites);

}  // namespace ulpgate::phylo
