// The arithmetic that a formula's kernel is held to: what was stated, and the defaults for the rest.
#pragma once

#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/reference/formula/precision.hpp>

namespace ulpgate::derived {

/// Takes each word that `later` states. Either may be a Precision or a Specification.
void take_stated_words(auto& words, const auto& later) {
  if (!later.compute.empty()) words.compute = later.compute;
  if (!later.operands.empty()) words.operands = later.operands;
  if (!later.accumulate.empty()) words.accumulate = later.accumulate;
}

/// Such as {"compute f16"}: one for each word that is not empty.
std::vector<std::string> as_statements(const formula::Precision& words);

/// With every word filled in. `operands` is empty in a format of integers.
formula::Precision precision_of(const Specification& specification, const Signature& signature);

/// Such as {"operands tf32", "accumulate tensor"}: what differs from plain arithmetic on a CPU.
std::vector<std::string> statements_of(const Specification& specification, const Signature& signature);

/// Half the epsilon of the compute format, or 0 if all arrays hold integers.
double unit_of(const Signature& signature);

/// With a unit of 0 where no bound is derived.
formula::Rounding rounding_of(const Specification& specification, const Signature& signature);

/// The format with the shortest range that any step of a kernel may use, beside `stored`.
Element shortest_range_of(const Specification& specification, const Signature& signature);

}  // namespace ulpgate::derived
