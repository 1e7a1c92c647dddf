// ulpgate.toml: the kernels and operations that are judged, and their budgets, domains and waivers.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/generate/plan_large.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// A library's kernels, as a [[kernel]] or the command line gives them.
struct KernelEntry {
  std::string name;
  std::string library;
  /// Filters, such as "nn.softmax/bf16" or "math".
  std::vector<std::string> operations;
  /// A C prototype, or empty. Its mistakes are blamed on `source`.
  std::string function;
  std::string source;
  Terms terms;
  /// The terms may be for more than this run judges: for a whole family, or from a case file.
  bool has_wider_terms = false;
  /// Shapes that its operations must be judged at.
  std::vector<NamedShape> at;
};

struct OperationEntry {
  std::string name;
  /// The text, or a file's name.
  std::string formula;
  std::string source;
  /// Such as "plain.c:cholesky", or empty.
  std::string reference;
  std::string cflags;
};

struct ConfiguredKernels {
  std::vector<OperationEntry> operations;
  std::vector<KernelEntry> kernels;
  /// The filters by which budgets, domains and waivers name operations.
  std::vector<std::string> mentioned;
};

/// Throws InputError, naming `file` and the line, for an unknown key or a value of the wrong kind.
ConfiguredKernels read_kernels(const std::string& text, const std::string& file);

/// The same for lines such as "alignment = 32".
Terms read_terms(const std::string& text, const std::string& source);

/// Why the stated keys cannot go together, or nothing.
std::string clash_in(const Terms& terms);

/// What an ulpgate.toml did.
struct Configuration {
  /// Each changed budget and domain, in words.
  std::vector<std::string> changes;
  std::vector<Waiver> waivers;
};

/// Changes the catalog's budgets and domains as the text says. Throws InputError, naming `file` and the
/// line, for an unknown key, operation, format, region, quantity or kind, and for an empty value.
Configuration apply_config(const std::string& text, const std::string& file, Catalog& catalog);

/// The operation with those budgets and domains that are for it, of a text that `apply_config` has accepted.
Operation with_config(const std::string& text, Operation operation);

}  // namespace ulpgate
