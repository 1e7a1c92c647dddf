// SLEEF's functions, because they share no code with the C library, which is what is judged most often.
#include <ulpgate/engine/execute/screen/screen_functions.hpp>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cmath>

// clang-format off
#define ULPGATE_OF_ONE(X) \
  X(cbrt, u35) X(exp, u10) X(exp2, u10) X(exp10, u10) X(expm1, u10) X(log, u35) X(log2, u35) X(log10, u10) X(log1p, u10) \
  X(tanh, u35) X(atan, u35) X(erf, u10) X(erfc, u15) X(asin, u35) X(acos, u35) X(sinh, u35) X(cosh, u35) X(asinh, u10) \
  X(acosh, u10) X(atanh, u10) X(sin, u35) X(cos, u35) X(tan, u35) X(tgamma, u10) X(lgamma, u10)
#define ULPGATE_OF_TWO(X) X(pow, u10) X(atan2, u35) X(hypot, u35)
// clang-format on

// sleef.h declares the vector forms only to a file that is compiled for those instructions throughout.
extern "C" {
#define ULPGATE_DECLARE_ONE(name, bound) double Sleef_##name##_##bound(double);
#define ULPGATE_DECLARE_TWO(name, bound) double Sleef_##name##_##bound(double, double);
ULPGATE_OF_ONE(ULPGATE_DECLARE_ONE)
ULPGATE_OF_TWO(ULPGATE_DECLARE_TWO)
#ifdef __x86_64__
#define ULPGATE_WIDE __attribute__((target("avx2,fma")))
#define ULPGATE_DECLARE_WIDE_ONE(name, bound) ULPGATE_WIDE __m256d Sleef_##name##d4_##bound##avx2(__m256d);
#define ULPGATE_DECLARE_WIDE_TWO(name, bound) \
  ULPGATE_WIDE __m256d Sleef_##name##d4_##bound##avx2(__m256d, __m256d);
ULPGATE_OF_ONE(ULPGATE_DECLARE_WIDE_ONE)
ULPGATE_OF_TWO(ULPGATE_DECLARE_WIDE_TWO)
#endif
}

namespace ulpgate::screen {
namespace {

// Past this the logarithm of 1 + exp(x) is x to the last bit.
constexpr double largest_soft_argument = 64;

// SLEEF does not keep the sign of what underflows there.
constexpr double gamma_underflows_below = -180;

double one_value(Op op, double a, double b) {
  switch (op) {
    // clang-format off
#define ULPGATE_CASE_ONE(name, bound) case Op::name: return Sleef_##name##_##bound(a);
#define ULPGATE_CASE_TWO(name, bound) case Op::name: return Sleef_##name##_##bound(a, b);
    // clang-format on
    ULPGATE_OF_ONE(ULPGATE_CASE_ONE)
    ULPGATE_OF_TWO(ULPGATE_CASE_TWO)
    case Op::sqrt: return std::sqrt(a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::round: return std::round(a);
    case Op::rint: return std::rint(a);
    case Op::logb: return std::logb(a);
    case Op::j0: return j0(a);
    case Op::j1: return j1(a);
    case Op::y0: return y0(a);
    case Op::y1: return y1(a);
    case Op::fmod: return std::fmod(a, b);
    case Op::remainder: return std::remainder(a, b);
    default: return std::copysign(a, b);
  }
}

#ifdef __x86_64__
ULPGATE_WIDE bool apply_wide(Op op, const double* a, const double* b, double* results, std::size_t count) {
#define ULPGATE_EACH_VECTOR(name, value)                                             \
  case Op::name:                                                                     \
    for (std::size_t i = 0; i < count; i += 4) _mm256_storeu_pd(results + i, value); \
    return true;
#define ULPGATE_WIDE_ONE(name, bound) \
  ULPGATE_EACH_VECTOR(name, Sleef_##name##d4_##bound##avx2(_mm256_loadu_pd(a + i)))
#define ULPGATE_WIDE_TWO(name, bound) \
  ULPGATE_EACH_VECTOR(name, Sleef_##name##d4_##bound##avx2(_mm256_loadu_pd(a + i), _mm256_loadu_pd(b + i)))
  switch (op) {
    ULPGATE_OF_ONE(ULPGATE_WIDE_ONE)
    ULPGATE_OF_TWO(ULPGATE_WIDE_TWO)
    ULPGATE_EACH_VECTOR(sqrt, _mm256_sqrt_pd(_mm256_loadu_pd(a + i)))
    default: return false;
  }
}
#endif

}  // namespace

bool has_wide_vectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

void apply_function(Op op, const double* a, const double* b, double* results, std::size_t count) {
  if (op == Op::softplus) {
    apply_function(Op::exp, a, b, results, count);
    apply_function(Op::log1p, results, b, results, count);
    for (std::size_t i = 0; i < count; ++i) results[i] = a[i] > largest_soft_argument ? a[i] : results[i];
    return;
  }
  bool is_done = false;
#ifdef __x86_64__
  is_done = has_wide_vectors() && apply_wide(op, a, b, results, count);
#endif
  for (std::size_t i = 0; !is_done && i < count; ++i) results[i] = one_value(op, a[i], b[i]);
  for (std::size_t i = 0; op == Op::tgamma && i < count; ++i) {
    if (a[i] < gamma_underflows_below)
      results[i] = a[i] == std::floor(a[i]) ? NAN : std::fmod(std::floor(a[i]), 2) == 0 ? 0.0 : -0.0;
  }
}

}  // namespace ulpgate::screen
