// What `ulpgate describe` prints.
#pragma once

#include <ulpgate/engine/declare/make_kernel.hpp>

namespace ulpgate {

/// An operation's prototype, arrays, domain, budget, regions and cut-offs, for people.
std::string describe(const Operation& operation);

enum class Language { c, cuda, fortran };
constexpr std::array<std::string_view, 3> enum_names(Language) { return {"c", "cuda", "fortran"}; }

/// A plug-in's source that compiles, with the arithmetic left to write.
std::string plugin_stub(const std::vector<const Operation*>& operations, Language language);

/// Each axis as text, that of the items included.
std::vector<std::string> axes_of(const Operation& operation, const ArraySpec& array);
/// Such as "q[n][3][3][2]".
std::string name_with_axes(const Operation& operation, const ArraySpec& array);

/// Breaks text at blanks into lines of 100 columns. Those after the first begin with `indent`.
std::string wrapped(const std::string& text, const std::string& indent);

}  // namespace ulpgate
