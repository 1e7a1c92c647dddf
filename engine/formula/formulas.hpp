// The formulas that a run knows by name. Each enters the catalog only when it is asked for, in the format and
// with the strides of the kernels that it will judge.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/files/config.hpp>
#include <ulpgate/engine/formula/specification.hpp>

namespace ulpgate {

class Formulas {
 public:
  /// Knows the built-in ones, apart from any family that the catalog has of its own.
  explicit Formulas(Catalog& catalog);

  /// Checks the formula. Throws InputError if its name is taken, unless it `replaces` another formula.
  void add(const NamedFormula& formula, bool replaces = false);
  /// Whether a filter, such as "nn", "nn.gelu" or "nn.gelu/bf16", names any of them.
  bool knows(const std::string& filter) const { return !named_by(filter).empty(); }

  /// Declares what the filter names and the catalog still lacks: in its format, or else in f64 and f32.
  void declare(const std::string& filter);

  /// Declares the operations of a library's functions, and says how to call them. With no prototype they are
  /// the ones under the standard names of `kernel.operations`, and under the names that `describe` shows.
  std::vector<BackendSource> bind(const KernelEntry& kernel);

  /// Which standard functions the libraries lacked, and which keep an older rule.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::vector<const NamedFormula*> named_by(const std::string& filter) const;
  const Operation& operation_for(const Specification& specification, const std::string& backend);
  const Operation& bind_prototype(const KernelEntry& kernel, const NamedFormula& formula,
                                  std::optional<Format> format, BackendSource& source);
  void bind_standard_names(const KernelEntry& kernel, const std::vector<std::string>& exported,
                           std::vector<BackendSource>& sources);
  void bind_own_names(const KernelEntry& kernel, const std::vector<std::string>& exported,
                      BackendSource& source);

  Catalog& catalog_;
  std::vector<NamedFormula> known_;
  std::vector<std::string> notes_;
};

/// A formula with what a kernel's terms change of its tolerance.
Specification specification_for(const NamedFormula& formula, const Terms& terms);

/// The format after the slash of a filter, if it has one. Throws InputError for a format that no formula can
/// have.
std::optional<Format> format_in(const std::string& filter);

}  // namespace ulpgate
