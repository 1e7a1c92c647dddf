// All that makes a formula an operation: its text, and what a kernel's prototype and terms add to that.
#pragma once

#include <ulpgate/core/fields.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// What a prototype says of one of a formula's arrays.
struct ArrayChoice {
  std::string name;
  Element element = Element::f64;
  bool is_strided = false;
  Element stride_type = Element::i64;
  bool has_positive_stride = false;
  /// The prototype gives this input a constant.
  bool is_fixed = false;
  double value = 0;
  /// As in ArraySpec.
  std::size_t strided_axes = 1;
  bool may_broadcast = false;
  bool may_be_a_field = false;
  bool is_column_major = false;
  ULPGATE_FIELDS(name, element, is_strided, stride_type, has_positive_stride, is_fixed, value, strided_axes,
                 may_broadcast, may_be_a_field, is_column_major)
};

/// What a prototype leaves of a size, by its type or by a constant.
struct SizeChoice {
  std::string name;
  std::size_t least = 0;
  std::size_t most = SizeSpec::unlimited;
  /// The user has named `most`, so a pass must reach it.
  bool is_named = false;
  ULPGATE_FIELDS(name, least, most, is_named)
};

/// A formula under a name. `source` is what its errors are blamed on.
struct NamedFormula {
  std::string name;
  std::string text;
  std::string source;
  /// Such as "plain.c:cholesky", if the text only declares. The file and the options are as seen from the
  /// folder.
  std::string reference;
  std::string cflags;
  std::string folder;
  ULPGATE_FIELDS(name, text, source, reference, cflags, folder)
};

struct Specification {
  NamedFormula formula;
  Format format = Format::f32;
  /// An array that is not listed has its declared type, or else the format's.
  std::vector<ArrayChoice> arrays;
  std::vector<SizeChoice> sizes;
  /// Negative for the formula's own.
  double budget = -1;
  bool flushes_subnormals = false;
  /// The words of those statements. Each is empty for the formula's own.
  std::string compute;
  std::string operands;
  std::string accumulate;
  bool is_on_gpu = false;
  ULPGATE_FIELDS(formula, format, arrays, sizes, budget, flushes_subnormals, compute, operands, accumulate,
                 is_on_gpu)
};

/// Derives the reference, tolerance, regions and cut-offs. Throws InputError for a mistake in the formula.
Operation declare_formula(const Specification& specification);

/// The same from an `Operation::declaration`.
Operation declare_formula_again(const std::string& declaration);

}  // namespace ulpgate
