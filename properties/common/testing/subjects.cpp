// Draws calls from the sweeps and runs them without guards. It is also the main of the families' tests.
#include <ulpgate/properties/common/testing/subjects.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/properties/common/families.hpp>
#include <ulpgate/properties/mutants/mutants.hpp>

namespace ulpgate::subjects {

const Catalog& catalog() {
  // Never destroyed, since its GPU memory cannot be freed once the CUDA runtime has ended.
  static const Catalog* const all = [] {
    auto* builtin = new Catalog(builtin_catalog());
    mutants::add_mutants(*builtin);
    return builtin;
  }();
  return *all;
}

Device* device_of(const Backend& backend) { return backend.name == "cuda" ? &catalog().device() : nullptr; }

const std::vector<const Backend*>& backends() {
  static const std::vector<const Backend*> running = [] {
    std::vector<const Backend*> found;
    for (const Backend& backend : catalog().backends) {
      if (backend.only_when_named || !backend.obstacle().empty()) continue;
      try {
        device_of(backend);
        found.push_back(&backend);
      } catch (const std::runtime_error& error) {
        std::printf("%s is not tested: %s\n", backend.name.c_str(), error.what());
      }
    }
    return found;
  }();
  return running;
}

NamedCall NamedCall::draw(const std::string& key, std::size_t count, std::uint32_t variant,
                          const std::string& region) {
  const Operation* operation = catalog().select({key}).at(0);
  static std::map<std::string, Sweep> sweeps;
  const Sweep& sweep = sweeps.try_emplace(key, *operation, 1, Effort::quick).first->second;
  return {operation,
          sweep
              .sample((region.empty() ? sweep.first_region(Scope::item) : sweep.find_region(region)).value(),
                      count, variant)
              .call};
}

std::vector<double>& NamedCall::operator[](const std::string& array) {
  const auto found = std::ranges::find(operation->arrays, array, &ArraySpec::name);
  return call.columns.at(static_cast<std::size_t>(found - operation->arrays.begin())).values;
}

NamedCall NamedCall::run(const Backend& backend) const {
  Workspace memory(device_of(backend), 1);
  std::vector<const void*> arrays;
  for (std::size_t i = 0; i < operation->arrays.size(); ++i) {
    std::vector<std::byte> bytes(operation->arrays[i].bytes(call.sizes));
    store_elements(operation->arrays[i].element, call[ArrayId{i}], bytes.data());
    arrays.push_back(memory.upload<std::byte>(bytes));
  }
  memory.call(backend.kernels.at(operation->key()), call.sizes, arrays);
  NamedCall outputs{operation, blank_call(*operation, call.count(), Role::output)};
  for (const ArrayId id : operation->arrays_of(Role::output)) {
    const auto* array = static_cast<const std::byte*>(arrays[static_cast<std::size_t>(id)]);
    load_elements((*operation)[id].element,
                  download(memory, array, (*operation)[id].bytes(call.sizes)).data(), outputs.call[id]);
  }
  return outputs;
}

double largest_difference(std::span<const double> a, std::span<const double> b) {
  double largest = a.size() == b.size() && !a.empty() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

}  // namespace ulpgate::subjects

int main(int argc, char** argv) {
  ulpgate::serve_if_worker(ulpgate::subjects::catalog());
  // The same cases on every run, unless the caller chooses others.
  setenv("RC_PARAMS", "seed=1 max_success=40", 0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
