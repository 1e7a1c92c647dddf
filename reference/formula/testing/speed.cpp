// Prints the processor time that the reference takes, with its bound, on Gaussian inputs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include <ulpgate/reference/formula/testing/call.hpp>

namespace {

using namespace ulpgate::formula;
using namespace ulpgate::formula::testing;

double nanoseconds() { return static_cast<double>(std::clock()) * (1e9 / CLOCKS_PER_SEC); }

// With `octaves`, the inputs take every size up to 2 to that power.
void measure(const std::string& name, const std::vector<std::size_t>& sizes, int octaves = 0) {
  const Formula formula = formula_of(name);
  std::mt19937_64 random(1);
  std::vector<Values> inputs;
  for (const std::size_t input : formula.inputs()) {
    for (double& x : inputs.emplace_back(formula.elements(input, sizes))) {
      x = std::ldexp(std::normal_distribution<double>()(random),
                     std::uniform_int_distribution(-octaves, octaves)(random));
      if (formula.arrays()[input].name == "eps") x = 1e-5;
    }
  }
  double terms = 1;
  for (const std::size_t size : sizes) terms *= static_cast<double>(size);
  Call call(formula, sizes, inputs, formula.measure() == Measure::ulps ? Rounding{} : in_f64);

  const double start = nanoseconds();
  const std::vector<Value> values = call.evaluation.all(0);
  const double fast_end = nanoseconds();
  std::size_t open = 0;
  std::size_t undecided = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].settled()) continue;
    ++open;
    if (!call.settle(i).settled()) ++undecided;
  }
  fmt::print("{:<16} {:>8} {:>10.1f} {:>10.1f} {:>10.1f} {:>8} {:>10}\n", name, octaves,
             (fast_end - start) / terms, (nanoseconds() - start) / terms,
             (fast_end - start) / formula.work(sizes), open, undecided);
}

}  // namespace

int main() {
  fmt::print("{:<16} {:>8} {:>10} {:>10} {:>10} {:>8} {:>10}\n", "formula", "octaves", "ns fast",
             "ns settled", "ns a work", "to Arb", "undecided");
  measure("blas.gemm", {128, 256, 128});
  measure("array.sum", {1000000});
  measure("array.cumsum", {200000});
  measure("nn.softmax", {500, 1000});
  measure("nn.log_softmax", {500, 1000});
  measure("nn.layer_norm", {500, 1000});
  measure("nn.attention", {64, 64, 64});
  for (const char* name : {"nn.silu", "nn.gelu", "nn.gelu_tanh", "nn.softplus"}) {
    for (const int octaves : {0, 125, 1020}) measure(name, {10000}, octaves);
  }
  for (const Builtin& builtin : builtins()) {
    if (builtin.name.starts_with("math.")) measure(std::string(builtin.name), {2000}, 1020);
  }
}
