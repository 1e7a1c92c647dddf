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
void measure(const std::string& name, const std::vector<std::size_t>& sizes, int octaves = 0,
             bool is_f32 = false) {
  const Formula formula = formula_of(name);
  std::mt19937_64 random(1);
  std::vector<Values> inputs;
  for (const std::size_t input : formula.inputs()) {
    for (double& x : inputs.emplace_back(formula.elements(input, sizes))) {
      x = std::ldexp(std::normal_distribution<double>()(random),
                     std::uniform_int_distribution(-octaves, octaves)(random));
      if (formula.arrays()[input].name == "eps") x = 1e-5;
      if (formula.arrays()[input].integer) x = 0;
      if (is_f32) x = static_cast<float>(x);
    }
  }
  double terms = 1;
  for (const std::size_t size : sizes) terms *= static_cast<double>(size);
  Call call(formula, sizes, inputs,
            formula.measure() == Measure::ulps ? Rounding{} : (is_f32 ? in_f32 : in_f64));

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
  fmt::print("{:<16} {:>6} {:>8} {:>10.2f} {:>10.2f} {:>10.2f} {:>8} {:>10}\n", name, is_f32 ? "f32" : "f64",
             octaves, (fast_end - start) / terms, (nanoseconds() - start) / terms,
             (fast_end - start) / formula.work(sizes), open, undecided);
}

}  // namespace

int main() {
  fmt::print("{:<16} {:>6} {:>8} {:>10} {:>10} {:>10} {:>8} {:>10}\n", "formula", "format", "octaves",
             "ns fast", "ns settled", "ns a work", "to Arb", "undecided");
  for (const bool is_f32 : {true, false}) {
    measure("blas.gemm", {61, 4096, 67}, 0, is_f32);
    measure("blas.gemm_nt", {61, 4096, 67}, 0, is_f32);
    measure("array.sum", {1000000}, 0, is_f32);
    measure("array.cumsum", {200000}, 0, is_f32);
    for (const char* name : {"nn.softmax", "nn.log_softmax", "nn.layer_norm", "nn.cross_entropy"})
      measure(name, {20, 1000}, 0, is_f32);
    measure("nn.attention", {64, 64, 1024}, 0, is_f32);
  }
  for (const char* name : {"nn.silu", "nn.gelu", "nn.gelu_tanh", "nn.softplus"}) {
    for (const int octaves : {0, 125, 1020}) measure(name, {10000}, octaves);
  }
  for (const Builtin& builtin : builtins()) {
    if (builtin.name.starts_with("math.")) measure(std::string(builtin.name), {2000}, 1020);
  }
}
