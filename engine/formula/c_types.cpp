// The table of types by name: C's, CUDA's, and the vectors of x86 and Arm.
#include <ulpgate/engine/formula/prototype.hpp>

#include <algorithm>
#include <map>
#include <sstream>

namespace ulpgate::derived {
namespace {

constexpr std::array<std::string_view, 6> integer_words{"signed", "unsigned", "char", "short", "int", "long"};

const std::map<std::string, CType>& named_types() {
  static const std::map<std::string, CType> types = [] {
    using enum Element;
    std::map<std::string, CType> all;
    const auto add = [&](CType type, std::initializer_list<const char*> names) {
      for (const char* name : names) all[name] = type;
    };
    for (std::size_t row = 0; row < number_types.size(); ++row) {
      for (const bool is_wrapped : {false, true}) {
        std::istringstream names{
            std::string(is_wrapped ? number_types[row].cuda_structs : number_types[row].prototype_names)};
        for (std::string name; names >> name;)
          all[name] = {CType::Kind::number, static_cast<Element>(row), is_wrapped};
      }
    }
    add({CType::Kind::number, i32}, {"blasint", "cudaError_t", "cublasStatus_t"});
    add({.element = f64, .is_complex = true},
        {"complex", "_Complex", "cuDoubleComplex", "cufftDoubleComplex", "hipDoubleComplex", "fftw_complex",
         "lapack_complex_double", "openblas_complex_double", "MKL_Complex16"});
    add({.element = f32, .is_complex = true},
        {"cuComplex", "cuFloatComplex", "cufftComplex", "hipFloatComplex", "fftwf_complex",
         "lapack_complex_float", "openblas_complex_float", "MKL_Complex8"});
    add({CType::Kind::nothing}, {"void"});
    add({CType::Kind::truth, u8}, {"bool", "_Bool"});
    add({CType::Kind::stream}, {"cudaStream_t", "CUstream"});
    const auto vector = [](std::optional<Element> element, std::size_t bits) {
      return CType{CType::Kind::vector, element, false, bits / 8};
    };
    for (const std::size_t bits : {128, 256, 512}) {
      const std::string name = "__m" + std::to_string(bits);
      all.insert({{name, vector(f32, bits)},
                  {name + "d", vector(f64, bits)},
                  {name + "h", vector(f16, bits)},
                  {name + "i", vector({}, bits)}});
    }
    all.insert({{"float16x8_t", vector(f16, 128)},
                {"float32x4_t", vector(f32, 128)},
                {"float64x2_t", vector(f64, 128)}});
    return all;
  }();
  return types;
}

bool is_complex_word(const std::string& word) { return word == "complex" || word == "_Complex"; }

// As in `float _Complex`, `complex double` and `cuda::std::complex<float>`.
std::optional<CType> complex_type(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) {
    return is_complex_word(word) || word == "cuda" || word == "thrust" || word == "c10";
  });
  std::optional<CType> type = find_c_type(words);
  if (!type || type->kind != CType::Kind::number || !is_floating(*type->element) || type->is_complex)
    return {};
  type->is_complex = true;
  return type;
}

}  // namespace

std::optional<CType> find_c_type(const std::vector<std::string>& words) {
  if (words.size() == 1 && named_types().contains(words[0])) return named_types().at(words[0]);
  if (std::ranges::any_of(words, is_complex_word)) return complex_type(words);
  const auto is_integer_word = [](const std::string& word) {
    return std::ranges::count(integer_words, word) > 0;
  };
  if (words.empty() || !std::ranges::all_of(words, is_integer_word)) return {};
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  const int bits = has("char") ? 8 : has("short") ? 16 : has("long") ? 64 : 32;
  return named_types().at((has("unsigned") ? "uint" : "int") + std::to_string(bits) + "_t");
}

std::vector<std::string> c_type_words() {
  std::vector<std::string> words(integer_words.begin(), integer_words.end());
  for (const auto& [name, type] : named_types()) words.push_back(name);
  return words;
}

}  // namespace ulpgate::derived
