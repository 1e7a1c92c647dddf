// Doubles that note their branches and sizes. They only guide the search for inputs: no verdict needs them.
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
  result.nearest = held(value_in_double(step, held(a.nearest), held(b.nearest)));
  result.rest = 0;
  result.key = 0;
  result.kind = is_constant(a) && is_constant(b) ? Real::Kind::constant : Real::Kind::tracked;
  const double size = std::abs(result.nearest);
  largest = std::max(largest, size);
  const bool has_vanished = size == 0 && step == Step::multiply && a.nearest != 0 && b.nearest != 0;
  if (size > 0 || has_vanished) smallest = std::min(smallest, size);
}

bool Sketch::compare(Relation relation, const Real& a, const Real& b, Site site) {
  if (relation >= Relation::cut) {
    if (!watch || !std::isfinite(b.nearest)) return false;
    // Each step turns the parity, so it is a cut-off like any other.
    const double moved = std::abs(a.nearest - b.nearest);
    const double margin = relation == Relation::cut ? std::min(moved, 1 - moved) : 0.5 - moved;
    const bool is_odd = std::fmod(b.nearest, 2) != 0;
    watch({site, relation, is_odd, is_odd ? margin : -margin, 0, true});
    return false;
  }
  count_step();
  const bool answer = holds(relation, held(a.nearest), held(b.nearest));
  if (watch) watch({site, relation, answer, a.nearest, b.nearest, is_constant(a) || is_constant(b)});
  return answer;
}

}  // namespace ulpgate::scalar
