// Checks a backend's contract, calls each of its forms, and opens the backends that were asked for.
#include <ulpgate/engine/execute/runner.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/execute/request.hpp>

namespace ulpgate {

void add_variant(Outcome& outcome, Outcome other, const std::string& variant) {
  outcome.variants.resize(outcome.outputs.size());
  other.variants.resize(other.outputs.size());
  std::ranges::move(other.outputs, std::back_inserter(outcome.outputs));
  for (const std::string& own : other.variants)
    outcome.variants.push_back(own.empty() ? variant : fmt::format("{}, {}", own, variant));
  for (Fault& fault : other.faults) {
    if (std::ranges::count(outcome.faults, fault.kind, &Fault::kind) > 0) continue;
    // A traceback follows the first line.
    fault.detail.insert(std::min(fault.detail.find('\n'), fault.detail.size()), ", " + variant);
    outcome.faults.push_back({.kind = fault.kind, .detail = fault.detail});
  }
  outcome.unwritten.insert(outcome.unwritten.end(), other.unwritten.begin(), other.unwritten.end());
  std::ranges::move(other.positions, std::back_inserter(outcome.positions));
  outcome.unsampled.insert(outcome.unsampled.end(), other.unsampled.begin(), other.unsampled.end());
  outcome.kernel_seconds += other.kernel_seconds;
  outcome.kernel_bytes = std::max(outcome.kernel_bytes, other.kernel_bytes);
  outcome.ran_out_of_memory |= other.ran_out_of_memory;
  outcome.queued += other.queued;
  outcome.lost_worker |= other.lost_worker;
  outcome.untried = std::max(outcome.untried, other.untried);
}

bool Runner::offers(const Operation& operation) const {
  return std::ranges::count(info_.operations, operation.key()) > 0 &&
         (operation.backends.empty() || std::ranges::count(operation.backends, name()) > 0);
}

void Runner::set_info(const Catalog& catalog, BackendInfo info) {
  info_ = std::move(info);
  const Contract& contract = info_.contract;
  const bool is_library = !source_.library.empty() && source_.interpreter.empty();
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(is_library ? source_.library : "backend " + source_.name, cause);
  };
  require(
      std::popcount(contract.alignment) <= 1 && contract.alignment <= largest_alignment,
      fmt::format("its alignment (ulpgate_alignment) must be a power of two up to {}", largest_alignment));
  require(contract.padding >= 1 && contract.padding <= most_padding,
          fmt::format("its padding (ulpgate_padding) must be a number of items from 1 to {}", most_padding));
  require(contract.padding_value == 0 || contract.padding > 1,
          "its padding_value needs a padding of 2 or more");
  std::vector<const Operation*> offered;
  for (const Operation& operation : catalog.operations) {
    if (offers(operation)) offered.push_back(&operation);
  }
  Terms applied = source_.terms;
  static_cast<Contract&>(applied) = contract;
  for (const IdleKey& idle : remove_idle_keys(applied, offered)) {
    const bool has_plain_value = idle.plain_value != "\"\"";
    require(offered.empty(), idle.reason + "; leave it out" +
                                 (has_plain_value ? fmt::format(", or say {} = {} for this kernel", idle.name,
                                                                idle.plain_value)
                                                  : ""));
  }
  for (const ChosenContract& chosen : contract.weaker) {
    const auto is_known = [&](const Operation& one) {
      return std::ranges::any_of(one.weaker_contracts, [&](const WeakerContract& weaker) {
        return weaker.name == chosen.name && weaker.value == chosen.value;
      });
    };
    require(std::ranges::any_of(catalog.operations, is_known),
            fmt::format("ulpgate_{} returns {}, which is no contract that `describe` lists", chosen.name,
                        chosen.value));
  }
}

Outcome Runner::call(const Operation& operation, const Call& call, const CallOptions& options) {
  CallRequest request = make_request(operation, info_.contract, call);
  request.brief = options.brief;
  Outcome outcome = run(operation, call, request, options.patience);
  for (const InPlace& pair : info_.contract.in_place) {
    const auto places = find_pair(operation, pair);
    if (!places) continue;
    const auto [output, input] = *places;
    CallRequest shared = request;
    shared.arrays[output].home = input;
    // The output can follow the input only as far as it has strides of its own.
    const ArraySpec& written = operation.arrays[output];
    ArrayRequest& from = shared.arrays[input];
    ArrayRequest& to = shared.arrays[output];
    if (!written.stride_type || written.strided_axes < operation.arrays[input].strided_axes ||
        std::ranges::count(from.layout.steps, 0) > 0)
      std::tie(from.layout.steps, from.pitch) = std::tie(to.layout.steps, to.pitch);
    std::tie(to.layout.steps, to.pitch) = std::tie(from.layout.steps, from.pitch);
    add_variant(outcome, run(operation, call, shared, options.patience),
                fmt::format("when {} is {}", pair.output, pair.input));
  }
  for (const OtherForm& form : info_.other_forms) {
    if (form.operation != request.operation) continue;
    ++request.form;
    add_variant(outcome, run(operation, call, request, options.patience), form.variant);
  }
  if (outcome.untried.empty()) outcome.untried = unchecked_promise(operation, info_.contract);
  return outcome;
}

class Relay final : public Runner {
 public:
  Relay(Runner& runner, RelayedCall relayed)
      : Runner(runner), runner_(runner), relayed_(std::move(relayed)) {}

  Outcome call(const Operation& operation, const Call& call, const CallOptions& options) override {
    return relayed_(operation, call, options);
  }
  bool screen(const BulkRequest& request, BulkReply& reply) override {
    return runner_.screen(request, reply);
  }
  std::vector<double> constants(const Operation& operation) override { return runner_.constants(operation); }

 private:
  Outcome run(const Operation& operation, const Call& call, const CallRequest& request,
              double patience) override {
    return runner_.run(operation, call, request, patience);
  }

  Runner& runner_;
  RelayedCall relayed_;
};

std::unique_ptr<Runner> open_relay(Runner& runner, RelayedCall call) {
  return std::make_unique<Relay>(runner, std::move(call));
}

Runners open_runners(const Catalog& catalog, const std::vector<std::string>& names,
                     const std::vector<BackendSource>& plugins, const WorkerOptions& options) {
  std::vector<std::string> known;
  for (const Backend& backend : catalog.backends) known.insert(known.end(), {backend.name, backend.group});
  std::erase(known, "");
  for (const BackendSource& plugin : plugins) {
    // One name may serve several prototypes, as long as no two of them are for one operation.
    const auto clashes = [&](const BackendSource& other) {
      return &other < &plugin && other.name == plugin.name &&
             (other.bindings.empty() || plugin.bindings.empty() ||
              std::ranges::find_first_of(other.bindings, plugin.bindings, {}, &Binding::operation,
                                         &Binding::operation) != other.bindings.end());
    };
    if (std::ranges::count(known, plugin.name) > 0 || std::ranges::any_of(plugins, clashes)) {
      throw InputError(
          fmt::format("the backend name '{}' is taken; use --plugin NAME={}", plugin.name, plugin.library));
    }
  }
  for (const BackendSource& plugin : plugins) known.push_back(plugin.name);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError(fmt::format("no backend is named '{}'{}", name, suggest(name, known)));
    }
  }

  Runners runners;
  for (const Backend& backend : catalog.backends) {
    const bool by_default = names.empty() && plugins.empty() && !backend.only_when_named;
    const bool wanted = by_default || std::ranges::count(names, backend.name) > 0;
    if (!wanted && std::ranges::count(names, backend.group) == 0) continue;
    auto runner = open_worker_runner(catalog, {backend.name}, options);
    if (wanted || runner->info().obstacle.empty()) runners.push_back(std::move(runner));
  }
  for (const BackendSource& plugin : plugins) runners.push_back(open_worker_runner(catalog, plugin, options));
  return runners;
}

}  // namespace ulpgate
