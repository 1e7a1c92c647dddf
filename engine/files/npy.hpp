// NumPy's .npy files, in and out.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <ulpgate/engine/declare/call.hpp>

namespace ulpgate {

/// A NumPy array in C order. A complex one has a last extent of 2 added.
struct NpyArray {
  /// NumPy's name for the type of one real number, such as "float64".
  std::string type;
  std::vector<std::size_t> shape;
  std::vector<double> values;
  /// For 64-bit integers: what each value lacks.
  std::vector<double> remainders;
};

std::string numpy_type(Element element);

/// Reads versions 1 to 3, in either byte order and either index order. Throws InputError naming `file`.
/// The 8-bit floating types are saved alike, so `expected` says which is meant.
NpyArray parse_npy(const std::string& bytes, const std::string& file, std::optional<Element> expected = {});

/// A file whose size does not fit its header, or is past the limit, is refused before its data is read.
NpyArray read_npy(const std::filesystem::path& file, std::optional<Element> expected = {});
/// The type alone, from the header.
std::string read_npy_type(const std::filesystem::path& file, std::optional<Element> expected = {});

/// The last extent of a complex array is its 2 parts.
std::string format_npy(Element element, const std::vector<std::size_t>& shape, std::span<const double> values,
                       std::span<const double> remainders = {}, bool is_complex = false);

/// As NumPy prints it, such as "(5, 3)".
std::string shape_text(const std::vector<std::size_t>& shape);

}  // namespace ulpgate
