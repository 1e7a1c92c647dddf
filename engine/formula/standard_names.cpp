// Spells out each name with its prototype, for every format, vector width and build of BLAS.
#include <ulpgate/engine/formula/standard_names.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {
namespace {

/// A letter of the vector function ABI.
struct VectorSet {
  char letter;
  const char* name;
  std::size_t bits;
};

#ifdef __aarch64__
constexpr std::array vector_sets{VectorSet{'n', "neon", 128}};
std::string vector_type(Format format, std::size_t) {
  return format == Format::f32 ? "float32x4_t" : "float64x2_t";
}
#else
constexpr std::array vector_sets{VectorSet{'b', "sse", 128}, VectorSet{'c', "avx", 256},
                                 VectorSet{'d', "avx2", 256}, VectorSet{'e', "avx512", 512}};
std::string vector_type(Format format, std::size_t bits) {
  return fmt::format("__m{}{}", bits, format == Format::f32 ? "" : "d");
}
#endif

std::vector<StandardName> complex_math_names(const std::string& function, const formula::Formula& formula) {
  std::vector<StandardName> names;
  for (const Format format : {Format::f64, Format::f32}) {
    const auto declared = [&](std::size_t array, const std::string& name) {
      return fmt::format("{}{} {}", type_of(working_element(format)).c_name,
                         formula.arrays()[array].is_complex ? " complex" : "", name);
    };
    const std::string symbol = function + (format == Format::f32 ? "f" : "");
    const auto parameters = mapped(
        formula.inputs(), [&](std::size_t input) { return declared(input, formula.arrays()[input].name); });
    names.push_back(
        {symbol, fmt::format("{}({})", declared(formula.outputs()[0], symbol), fmt::join(parameters, ", ")),
         format});
  }
  return names;
}

std::vector<StandardName> math_names(const std::string& function, const formula::Formula& formula) {
  if (formula.arrays()[0].is_complex) return complex_math_names(function, formula);
  std::vector<StandardName> names;
  const auto add = [&](const std::string& symbol, const std::string& type, Format format,
                       const std::string& variant) {
    std::string parameters;
    for (const std::size_t input : formula.inputs())
      parameters +=
          fmt::format("{}{} {}", parameters.empty() ? "" : ", ", type, formula.arrays()[input].name);
    names.push_back({symbol, fmt::format("{} {}({})", type, symbol, parameters), format, variant});
  };
  for (const Format format : {Format::f64, Format::f32}) {
    const NumberType& type = type_of(working_element(format));
    const std::string c_name = function + (format == Format::f32 ? "f" : "");
    add(c_name, std::string(type.c_name), format, "");
    // SLEEF names a function by its bound in tenths of an ulp, and gives an exact one none.
    constexpr std::array bounds{"", "_u05", "_u10", "_u15", "_u35"};
    const auto variant_of = [](std::string bound) {
      return bound.empty() ? bound : bound.replace(0, 1, "-");
    };
    for (const char* bound : bounds)
      add("Sleef_" + c_name + bound, std::string(type.c_name), format, "-sleef" + variant_of(bound));
    for (const VectorSet& set : vector_sets) {
      const std::size_t lanes = set.bits / 8 / type.bytes;
      const std::string vector = vector_type(format, set.bits);
      add(fmt::format("_ZGV{}N{}{}_{}", set.letter, lanes, std::string(formula.inputs().size(), 'v'), c_name),
          vector, format, fmt::format("-{}", set.name));
      // One of SLEEF's functions serves both kinds of AVX.
      for (const char* bound : std::span(bounds).first(set.letter == 'c' ? 0 : bounds.size())) {
        add(fmt::format("Sleef_{}{}{}{}", function, format == Format::f32 ? 'f' : 'd', lanes, bound), vector,
            format, fmt::format("-sleef{}-{}", variant_of(bound), set.bits));
      }
    }
  }
  add(function + "f16", "_Float16", Format::f16, "");
  return names;
}

/// How a build of BLAS changes CBLAS's names.
struct BlasSpelling {
  const char* prefix;
  const char* suffix;
  const char* integer;
  const char* variant;
};

// A plain name may take 64-bit integers too, and the call of an `int` serves both. The suffixes are those of
// OpenBLAS and of the reference BLAS and MKL, and the prefix is that of NumPy's and SciPy's wheels.
constexpr std::array blas_spellings{
    BlasSpelling{"", "", "int", ""}, BlasSpelling{"", "64_", "int64_t", "-64_"},
    BlasSpelling{"", "_64", "int64_t", "-64"}, BlasSpelling{"scipy_", "", "int", "-scipy"},
    BlasSpelling{"scipy_", "64_", "int64_t", "-scipy-64_"}};

// {0} is the type of a number, {1} of a size, and {2} of a factor, which is a pointer if it is complex. 101
// is row-major, 111 no transpose, 112 a transpose and 113 a conjugate one.
std::string blas_parameters(const std::string& function) {
  const auto transpose = [&](std::size_t from_end) {
    const char letter = function.find('_') == std::string::npos ? 'n' : function[function.size() - from_end];
    return letter == 'c' ? 113 : letter == 't' ? 112 : 111;
  };
  if (function.starts_with("gemv")) {
    return fmt::format("int order = 101, int trans = {}, ", transpose(1)) +
           "{1} m, {1} n, {2}alpha, const {0} *a, {1} lda, const {0} *x, {1} incx, {2}beta, {0} *y, {1} incy";
  }
  if (function.starts_with("gemm")) {
    return fmt::format("int order = 101, int transa = {}, int transb = {}, ", transpose(2), transpose(1)) +
           "{1} m, {1} n, {1} k, {2}alpha, const {0} *a, {1} lda, const {0} *b, {1} ldb, "
           "{2}beta, {0} *c, {1} ldc";
  }
  if (function.starts_with("dot"))
    return std::string("{1} n, const {0} *x, {1} incx, const {0} *y, {1} incy") +
           (function == "dot" ? "" : ", {0} *result");
  if (function == "axpy") return "{1} n, {2}alpha, const {0} *x, {1} incx, {0} *y, {1} incy";
  return function == "scal" ? "{1} n, {2}alpha, {0} *x, {1} incx" : "{1} n, const {0} *x, {1} incx";
}

// Our complex names begin with a c. CBLAS's letters are s, d, c and z, and a real result of complex numbers
// has two.
std::vector<StandardName> blas_names(const std::string& name, const formula::Formula& formula,
                                     const std::vector<std::string>& exported) {
  std::vector<StandardName> names;
  const bool is_complex = formula.arrays()[0].is_complex;
  const std::string function = name.substr(is_complex ? 1 : 0);
  const formula::Array& output = formula.arrays()[formula.outputs()[0]];
  const bool is_result = output.role == formula::Role::out;
  for (const Format format : {Format::f64, Format::f32}) {
    const std::string real(type_of(working_element(format)).c_name);
    const std::string type = real + (is_complex ? " complex" : "");
    const std::string factor = is_complex ? "const " + type + " *" : type + " ";
    const std::string_view letters = format == Format::f32 ? "sc" : "dz";
    const std::string_view own_letters = letters.substr(output.is_complex ? 1 : 0, is_complex ? 2 : 1);
    bool has_earlier = false;
    for (const BlasSpelling& spelling : blas_spellings) {
      const std::string symbol = fmt::format("{}cblas_{}{}{}{}", spelling.prefix, own_letters,
                                             function.substr(0, function.find('_')),
                                             is_result && output.is_complex ? "_sub" : "", spelling.suffix);
      names.push_back(
          {symbol,
           fmt::format("{} {}({})", is_result && !output.is_complex ? real : "void", symbol,
                       fmt::format(fmt::runtime(blas_parameters(function)), type, spelling.integer, factor)),
           format, has_earlier ? spelling.variant : ""});
      has_earlier |= std::ranges::binary_search(exported, symbol);
    }
  }
  return names;
}

}  // namespace

std::vector<StandardName> standard_names(const NamedFormula& named,
                                         const std::vector<std::string>& exported) {
  const std::string function = named.name.substr(named.name.find('.') + 1);
  if (named.name.starts_with("math.")) return math_names(function, formula::Formula(named.text));
  if (named.name.starts_with("blas.")) return blas_names(function, formula::Formula(named.text), exported);
  return lapack_names(named, exported);
}

}  // namespace ulpgate::derived
