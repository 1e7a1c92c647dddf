// Runs a tree on a backend in a worker. For a miss, it tries which known shortcut gives the same value.
#include <ulpgate/properties/phylo/likelihood.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include <ulpgate/device/phylo/site.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/fixtures/flawed/phylo/plain.hpp>
#include <ulpgate/properties/phylo/rescale_limits.hpp>
#include <ulpgate/properties/phylo/tree_driver.hpp>
#include <ulpgate/readers/text_file.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate::phylo {
namespace {

constexpr const char* task_name = "phylo.likelihood";

struct Request {
  BackendSource source;
  Problem problem;
  ULPGATE_FIELDS(source, problem)
};

Measurement measure(const Catalog& catalog, const Request& request) {
  const Backend& backend = open_backend(catalog, request.source);
  const std::optional<Form> form = best_form(backend);
  if (!form) return {.status = Status::not_run, .note = "it has no partials or newview kernel"};
  if (std::string obstacle = obstacle_to(*form, request.problem.model); !obstacle.empty())
    return {.status = Status::not_run, .note = std::move(obstacle)};
  TreeDriver driver(catalog, backend, *form, request.problem);
  const std::string uncalled = uncalled_kernels(backend, driver.called());
  // Every value would come from borrowed kernels, and would say nothing of this backend.
  if (driver.called().empty())
    return {.status = Status::not_run, .note = "this tree needs none of its kernels; " + uncalled};
  // The first pass pays for page faults and for loading GPU code.
  driver.log_likelihood();
  const auto start = std::chrono::steady_clock::now();
  Measurement measurement{.value = driver.log_likelihood()};
  measurement.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  std::vector<std::string> notes;
  if (form->basis == Basis::eigen)
    notes.emplace_back("eigen basis, which loses about eps / t on short branches");
  if (form->counting != Counting::per_rate) notes.emplace_back("one count a site");
  if (const RescaleLimit* limit = rescale_limit_of(backend.contract)) notes.emplace_back(limit->meaning);
  if (!driver.borrowed().empty())
    notes.push_back(fmt::format("with our {}", fmt::join(driver.borrowed(), ", ")));
  if (!request.source.library.empty() && !uncalled.empty()) notes.push_back(uncalled);
  measurement.note = fmt::format("{}", fmt::join(notes, "; "));
  return measurement;
}

double emulate(const Catalog& catalog, const Problem& problem, Counting counting, Flaws flaws) {
  const Backend backend = plain_backend(flaws);
  return TreeDriver(catalog, backend, {Basis::state, counting}, problem).log_likelihood();
}

// lnL with plain kernels for the operations that a backend has, and the same borrowed ones for the rest.
double emulate_backend(const Catalog& catalog, const Problem& problem, const BackendInfo& info, Flaws flaws) {
  Backend backend = plain_backend(flaws);
  std::erase_if(backend.kernels,
                [&](const auto& kernel) { return std::ranges::count(info.operations, kernel.first) == 0; });
  const std::optional<Form> form = best_form(backend);
  return form ? TreeDriver(catalog, backend, *form, problem).log_likelihood() : NAN;
}

// The tree is beyond a backend's contract if the limit alone moves lnL. Then a miss shows no fault.
void allow_for_rescale_limit(const Catalog& catalog, const Problem& problem, const BackendInfo& info,
                             double budget, Measurement& measurement) {
  const RescaleLimit* limit = rescale_limit_of(info.contract);
  if (limit == nullptr) return;
  const double limited = emulate_backend(catalog, problem, info, limit->flaws);
  const double unlimited = emulate_backend(catalog, problem, info, {});
  if (limited == unlimited || std::abs(limited - unlimited) <= budget) return;
  measurement.status = Status::inconclusive;
  measurement.note =
      fmt::format("this tree needs more than its contract, within which sound kernels give {}; {}", limited,
                  measurement.note);
}

std::string diagnose(const Catalog& catalog, const PrintedValue& printed, const Problem& problem,
                     const ReferenceLikelihood& reference, double allowance) {
  const Flaws once{Flaw::rescales_once, Flaw::tip_tip_never_rescales};
  for (const auto& [counting, flaws, shortcut] :
       {std::tuple(
            Counting::per_site, Flaws{},
            "one count a site reproduces it: a rate category underflows, so scale each rate on its own"),
        std::tuple(Counting::per_rate, once,
                   "a single rescale a node reproduces it: rescale until the threshold is met"),
        std::tuple(Counting::per_site, once,
                   "a single rescale a node with one count a site reproduces it")}) {
    const double value = emulate(catalog, problem, counting, flaws);
    // The other program's own rounding may be well above ours, but is far below such an error.
    const double error = std::abs(reference.error_of(value));
    if (error <= likelihood_budget(problem, reference) + allowance) continue;
    if (value == printed.value || (std::isfinite(value) && std::abs(value - printed.value) <=
                                                               printed.rounding + allowance + 1e-4 * error)) {
      return shortcut;
    }
  }
  // With a wide allowance, some multiple would fit any miss.
  const double miss = reference.error_of(printed.value);
  const double rescales = std::round(miss / log_of_scaling_factor);
  const double tolerance = printed.rounding + likelihood_budget(problem, reference) + allowance;
  if (tolerance < log_of_scaling_factor / 20 &&
      std::abs(miss - rescales * log_of_scaling_factor) <= tolerance) {
    return fmt::format("it is off by {:.0f} times ln 2^256: rescales were {}", std::abs(rescales),
                       miss > 0 ? "made and not counted" : "counted and not made");
  }
  return "neither one count a site nor a single rescale reproduces it";
}

}  // namespace

double likelihood_budget(const Problem& problem, const ReferenceLikelihood& reference) {
  return 1e-13 * std::max(std::isfinite(reference.high) ? std::abs(reference.high) : 0,
                          static_cast<double>(problem.sites));
}

Measurement judge_backend(const Catalog& catalog, const Runner& runner, const Problem& problem,
                          const ReferenceLikelihood& reference) {
  Measurement measurement =
      measure_in_worker(runner, task_name, to_message(Request{runner.source(), problem}));
  // A crash is a failure under any contract.
  if (!reference.settled || measurement.status != Status::inconclusive) return measurement;
  const double budget = likelihood_budget(problem, reference);
  judge(measurement, reference.error_of(measurement.value), budget);
  if (measurement.status == Status::fail)
    allow_for_rescale_limit(catalog, problem, runner.info(), budget, measurement);
  return measurement;
}

std::string known_limit(const Problem& problem) {
  const std::vector<Node>& nodes = problem.tree.nodes;
  std::vector<std::size_t> joined(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const std::size_t child : nodes[node].children)
      joined[node] += nodes[child].length == 0 ? std::max<std::size_t>(joined[child], 1) : 1;
  }
  if (const std::size_t most = std::ranges::max(joined); most > 8) {
    return fmt::format(
        "a polytomy or a run of zero-length branches joins {} subtrees at one point, which can "
        "underflow one state within a rate",
        most);
  }
  const auto [least, most] = std::ranges::minmax(problem.model.exchangeabilities);
  return most > 1e3 * least
             ? "the exchangeabilities are more than a factor of 1000 apart, which costs P its accuracy"
             : "";
}

PrintedValue::PrintedValue(const std::string& text) {
  char* end = nullptr;
  value = std::strtold(text.c_str(), &end);
  const std::string lower = lower_case(text);
  if (text.empty() || *end != '\0' || lower.find('x') != std::string::npos) {
    throw InputError("--expect needs a decimal number, and " + in_quotes(text) + " is none");
  }
  if (std::isfinite(value)) rounding = rounding_of(text);
}

Measurement judge_printed(const Catalog& catalog, const PrintedValue& printed, const Problem& problem,
                          const ReferenceLikelihood& reference, double allowance) {
  Measurement measurement{.backend = "expected", .value = static_cast<double>(printed.value)};
  if (!std::isfinite(allowance)) {
    measurement.note = "the rounding of the parameters leaves lnL without a bound";
  } else if (reference.settled) {
    judge(measurement, reference.error_of(printed.value),
          printed.rounding + likelihood_budget(problem, reference) + allowance);
  }
  if (measurement.status == Status::fail)
    measurement.note = diagnose(catalog, printed, problem, reference, allowance);
  if (measurement.status == Status::pass)
    measurement.note =
        allowance > 0 ? "within the allowance" : "right to its last digit, or within the budget";
  return measurement;
}

void add_likelihood_task(Catalog& catalog) {
  catalog.tasks[task_name] = [](const Catalog& own, const std::string& message) {
    return to_message(measure(own, from_message<Request>(message)));
  };
}

}  // namespace ulpgate::phylo
