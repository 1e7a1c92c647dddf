// LAPACK's routines for the built-in formulas of `linalg`. None has a prototype here, since its results need
// unpacking, which execute/worker/lapack_call.cpp does.
#include <fmt/format.h>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/formula/standard_names.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {
namespace {

struct Routine {
  std::string_view formula;
  /// Without the letter of its format.
  const char* name;
  /// The routine whose parameters it has.
  const char* like;
};

// Of those for one formula, a library is judged by the first that it has, unless another is named.
constexpr std::array routines{Routine{"linalg.cholesky", "potrf", "potrf"},
                              Routine{"linalg.lu", "getrf", "getrf"},
                              Routine{"linalg.qr", "geqrf", "geqrf"},
                              Routine{"linalg.solve", "gesv", "gesv"},
                              Routine{"linalg.triangular_solve", "trtrs", "trtrs"},
                              Routine{"linalg.eigh", "syev", "syev"},
                              Routine{"linalg.cholesky", "potrf2", "potrf"},
                              Routine{"linalg.cholesky", "potf2", "potrf"},
                              Routine{"linalg.lu", "getrf2", "getrf"},
                              Routine{"linalg.lu", "getf2", "getrf"},
                              Routine{"linalg.qr", "geqrfp", "geqrf"},
                              Routine{"linalg.eigh", "syevd", "syevd"}};

// As OpenBLAS, the reference LAPACK and the wheels of NumPy and SciPy spell them.
constexpr std::array<std::pair<const char*, const char*>, 4> spellings{
    {{"", "_"}, {"", "_64_"}, {"scipy_", "_"}, {"scipy_", "_64_"}}};

std::string symbol_of(const Routine& routine, Format format, std::size_t spelling) {
  return fmt::format("{}{}{}{}", spellings[spelling].first, format == Format::f32 ? 's' : 'd', routine.name,
                     spellings[spelling].second);
}

// A case file brings its own text, whose arrays must still be the ones that the worker expects.
bool has_built_in_arrays(const NamedFormula& named) {
  const auto shapes = [](std::string_view text) {
    return mapped(formula::Formula(text).arrays(), [](const formula::Array& array) {
      return std::tuple(array.role, array.type, mapped(array.axes, &formula::Axis::extent));
    });
  };
  return shapes(named.text) ==
         shapes(std::ranges::find(formula::builtins(), named.name, &formula::Builtin::name)->text);
}

}  // namespace

std::vector<StandardName> lapack_names(const NamedFormula& named, const std::vector<std::string>& exported) {
  std::vector<StandardName> names;
  for (const Format format : {Format::f64, Format::f32}) {
    for (const Routine& routine : routines) {
      for (std::size_t spelling = 0; spelling < spellings.size() && routine.formula == named.name;
           ++spelling) {
        const std::string symbol = symbol_of(routine, format, spelling);
        if (!std::ranges::binary_search(exported, symbol) && !names.empty()) continue;
        const bool has_earlier = std::ranges::any_of(names, [&](const StandardName& name) {
          return name.format == format && std::ranges::binary_search(exported, name.symbol);
        });
        if (!has_earlier) names.push_back({symbol, symbol, format, ""});
      }
    }
  }
  return names;
}

std::optional<Binding> bind_lapack(const NamedFormula& named, const std::string& symbol) {
  for (const Routine& routine : routines) {
    for (const Format format : {Format::f64, Format::f32}) {
      for (std::size_t spelling = 0; spelling < spellings.size(); ++spelling) {
        if (routine.formula != named.name || symbol_of(routine, format, spelling) != symbol ||
            !has_built_in_arrays(named))
          continue;
        return Binding{.symbol = symbol,
                       .prototype = symbol,
                       .result = {.element = working_element(format)},
                       .lapack_routine = routine.like};
      }
    }
  }
  return {};
}

}  // namespace ulpgate::derived
