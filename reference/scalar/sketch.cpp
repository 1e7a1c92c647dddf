// Its values only guide the search for inputs. No verdict rests on them.
#include <ulpgate/reference/scalar/sketch.hpp>

#include <algorithm>
#include <cmath>

namespace ulpgate::scalar {
namespace {

bool is_constant(const Real& x) { return x.kind == Real::Kind::constant; }

double value_in_double(Step step, double a, double b) {
#define ULPGATE_UNARY(name) \
  if (step == Step::name) return ::name(a);
#define ULPGATE_BINARY(name) \
  if (step == Step::name) return ::name(a, b);
  switch (step) {
    case Step::add: return a + b;
    case Step::subtract: return a - b;
    case Step::multiply: return a * b;
    case Step::divide: return a / b;
    case Step::negate: return -a;
    case Step::abs: return std::abs(a);
    default: break;
  }
  ULPGATE_UNARY_FUNCTIONS(ULPGATE_UNARY)
  ULPGATE_BINARY_FUNCTIONS(ULPGATE_BINARY)
#undef ULPGATE_BINARY
#undef ULPGATE_UNARY
  return a;
}

}  // namespace

void Sketch::compute(Step step, const Real& a, const Real& b, Real& result) {
  count_step();
  result.nearest = value_in_double(step, a.nearest, b.nearest);
  result.rest = 0;
  result.key = 0;
  result.kind = is_constant(a) && is_constant(b) ? Real::Kind::constant : Real::Kind::tracked;
  const double size = std::abs(result.nearest);
  largest = std::max(largest, size);
  const bool has_vanished = size == 0 && step == Step::multiply && a.nearest != 0 && b.nearest != 0;
  if (size > 0 || has_vanished) smallest = std::min(smallest, size);
}

bool Sketch::compare(Relation relation, const Real& a, const Real& b, Site site) {
  count_step();
  const bool answer = holds(relation, a.nearest, b.nearest);
  if (watch) watch({site, relation, answer, a.nearest, b.nearest, is_constant(a) || is_constant(b)});
  return answer;
}

}  // namespace ulpgate::scalar
