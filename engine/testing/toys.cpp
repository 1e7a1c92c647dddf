// Declares the toy operations, with a backend for each fault.
#include <ulpgate/engine/testing/toys.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/run/verify.hpp>
#include <ulpgate/engine/testing/arrays.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate::toys {
namespace {

template <double (*Product)(double k, double x, std::size_t item, std::size_t n)>
void scale_by(std::size_t n, const double* k, const double* x, double* y) {
  for (std::size_t i = 0; i < n; ++i) y[i] = Product(*k, x[i], i, n);
}

double right(double k, double x, std::size_t, std::size_t) { return k * x; }
double wrong_on_cutoff(double k, double x, std::size_t, std::size_t) { return x == 0.5 ? 0 : k * x; }
double wrong_above_cutoff(double k, double x, std::size_t, std::size_t) {
  return k * x * (x > 0.5 && x < 0.51 ? 1 + 0x1p-42 : 1);
}
double wrong_in_lane_5(double k, double x, std::size_t item, std::size_t) {
  return item % 16 == 5 && std::abs(x) < 1e-100 ? 1 : k * x;
}
double wrong_past_65536(double k, double x, std::size_t item, std::size_t) {
  return item >= 65'536 ? 7 : k * x;
}
double not_a_number(double k, double x, std::size_t, std::size_t) { return x < -0.9 ? NAN : k * x; }
double unsigned_product(double k, double x, std::size_t, std::size_t) { return std::abs(k * x); }
double hidden_cutoff(double k, double x, std::size_t, std::size_t) {
  return k * x * (std::abs(x) < 0.037 ? 1 + 0x1p-44 : 1);
}

Operation declare_scale(const char* name) {
  Operation op(name, Format::f64);
  const ArrayId k = op.shared("k");
  const ArrayId x = op.input("x");
  const ArrayId y = op.output("y");
  set_screened_reference(
      op, [=]<class Real>(Item in, Answer<Real> out) { out[y][0] = Real(in[k][0]) * in[x][0]; });
  op.domain.contains = [x](Item item) { return std::abs(item[x][0]) <= 1; };
  op.uniform_region("ordinary", x, -1, 1);
  op.logarithmic_region("tiny", x, 1e-300, 1e-100);
  op.uniform_region("any factor", k, 1, 2);
  op.cutoff(x, 0.5);
  op.cases = 8000;
  return op;
}

void add_maps(Catalog& catalog) {
  const Operation scale = declare_scale("toy.scale");
  catalog.add("good", scale, make_kernel(scale_by<right>));
  catalog.add("on-cutoff", scale, make_kernel(scale_by<wrong_on_cutoff>));
  catalog.add("above-cutoff", scale, make_kernel(scale_by<wrong_above_cutoff>));
  catalog.add("one-lane", scale, make_kernel(scale_by<wrong_in_lane_5>));
  catalog.add("narrow-index", scale, make_kernel(scale_by<wrong_past_65536>));
  catalog.add("nan", scale, make_kernel(scale_by<not_a_number>));
  catalog.add("unsigned", scale, make_kernel(scale_by<unsigned_product>));
  catalog.add("hidden-cutoff", scale, make_kernel(scale_by<hidden_cutoff>));
  catalog.add("absent", scale, make_kernel(scale_by<right>));
  catalog.backend("absent").obstacle = [] { return "it needs an abacus"; };

  Operation unreachable = declare_scale("toy.unreachable");
  unreachable.uniform_region("outside the domain", ArrayId{1}, 2, 3);
  catalog.add("good", unreachable, make_kernel(scale_by<right>));

  // The noise differs at every precision, so no two agree on a tiny x.
  Operation unsettled = declare_scale("toy.unsettled");
  set_reference(unsettled, []<class Real>(Item in, Answer<Real> out) {
    const Real noise = Real(1e-50) / std::numeric_limits<Real>::digits;
    out[ArrayId{2}][0] = Real(in[ArrayId{1}][0]) * in[ArrayId{0}][0] + noise;
  });
  unsettled.cases = 80;
  catalog.add("good", unsettled, make_kernel(scale_by<right>));
}

void add_sum(Catalog& catalog) {
  Operation op("toy.sum", Format::f32, Kind::reduction);
  const ArrayId x = op.input("x");
  const ArrayId total = op.output("total");
  set_screened_reference(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[total][0] = in[x][0];
    out.set_scale(total, std::abs(in[x][0]));
  });
  op.measure = relative_to("the sum of |x|");
  op.budget.per_item = 0.5;
  op.uniform_region("ordinary", x, -1, 1);
  op.uniform_region("large", x, 1000, 2000);
  op.cases = 8000;
  const auto sum = +[](std::size_t n, const float* values, float* result) {
    *result = std::accumulate(values, values + n, 0.0F);
  };
  catalog.add("good", op, make_kernel(sum));
  catalog.add("boastful", op, make_kernel(sum));
  catalog.backend("boastful").contract.compensated = true;
  catalog.add("clamping", op, make_kernel(+[](std::size_t n, const float* values, float* result) {
                *result = std::accumulate(values, values + n, 0.0F, [](float so_far, float value) {
                  return so_far + std::min(value, 1900.0F);
                });
              }));
}

template <bool Last>
void argmax(std::size_t n, const std::uint32_t* values, std::uint32_t* place) {
  *place = 0;
  for (std::uint32_t i = 1; i < n; ++i) {
    if (values[i] > values[*place] || (Last && values[i] == values[*place])) *place = i;
  }
}

void add_argmax(Catalog& catalog) {
  Operation op("toy.argmax", Format::u32, Kind::whole_array);
  const ArrayId values = op.input("values");
  const ArrayId place = op.output("place");
  set_screened_reference(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[place][0] = static_cast<double>(std::ranges::max_element(in[values]) - in[values].begin());
  });
  op.measure = exact();
  op.budget = at_most(0);
  op.uniform_region("few values", values, 0, 5);
  op.cases = 2000;
  catalog.add("good", op, make_kernel(argmax<false>));
  catalog.add("last", op, make_kernel(argmax<true>));
}

}  // namespace

Catalog make_catalog() {
  Catalog toys;
  add_maps(toys);
  add_sum(toys);
  add_argmax(toys);
  add_arrays(toys);
  return toys;
}

const Catalog& catalog() {
  static const Catalog toys = make_catalog();
  return toys;
}

Result judge(const std::string& operation, const BackendSource& source, const Setting& setting) {
  Runners runners;
  runners.push_back(open_worker_runner(*setting.catalog, source, setting.workers));
  return verify(setting.catalog->select({operation}), runners, setting.options).results.at(0);
}

Report judge_here(const Catalog& catalog, const std::string& operation, const VerifyOptions& options) {
  Runners runners;
  for (const Backend& backend : catalog.backends) runners.push_back(open_local_runner(catalog, backend.name));
  return verify(catalog.select({operation}), runners, options);
}

Result judge_here(const Operation& operation, Kernel kernel, Contract contract,
                  const VerifyOptions& options) {
  Catalog own;
  own.add("mine", operation, std::move(kernel));
  own.backend("mine").contract = std::move(contract);
  return judge_here(own, operation.key(), options).results.at(0);
}

Result replay(const Finding& finding, const Operation& operation, const Runners& runners) {
  const auto saved = decode<SavedCase>(parse_json(to_text(encode(finding.saved)), "case"), "case");
  Run run;
  replay_case(operation, saved, "case", runners, run);
  conclude(run);
  return run.report.results.at(0);
}

const Result& result_of(const Report& report, const std::string& backend) {
  return report.results.at(static_cast<std::size_t>(
      std::ranges::find(report.results, backend, &Result::backend) - report.results.begin()));
}

const Finding& finding_of(const Result& result, const std::string& kind) {
  // Most faults show at the kernel's own cut-offs too, and the other region says more.
  auto found = std::ranges::find_if(result.findings, [&](const Finding& finding) {
    return finding.kind == kind && finding.region != found_region;
  });
  if (found == result.findings.end()) found = std::ranges::find(result.findings, kind, &Finding::kind);
  return result.findings.at(static_cast<std::size_t>(found - result.findings.begin()));
}

}  // namespace ulpgate::toys

int main(int argc, char** argv) {
  ulpgate::serve_if_worker(ulpgate::toys::catalog());
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
