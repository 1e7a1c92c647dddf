// The parts of ulpgate.toml that change how kernels are judged: budgets, domains and waivers.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// What an ulpgate.toml did.
struct Configuration {
  /// Each changed budget and domain, in words.
  std::vector<std::string> changes;
  std::vector<Waiver> waivers;
};

/// Changes the catalog's budgets and domains as the text says. Throws InputError, naming `file` and the
/// line, for an unknown key, operation, format, region, quantity or kind, and for an empty value.
Configuration apply_config(const std::string& text, const std::string& file, Catalog& catalog);

}  // namespace ulpgate
