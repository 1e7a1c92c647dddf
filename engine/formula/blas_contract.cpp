// States BLAS's conventions as keys of the contract, and asks an nrm2 which of its two rules it follows.
#include <ulpgate/engine/formula/standard_names.hpp>

#include <fmt/format.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/runner.hpp>

namespace ulpgate::derived {
namespace {

// The flag counts as stated, so that a case file replays under the same contract.
void assume_key(const std::string& name, const Operation& operation, BackendSource& source) {
  const ContractKey& key = *std::ranges::find(contract_keys(), name, &ContractKey::name);
  if (source.terms.states(name) || (key.applies_to != nullptr && !key.applies_to(operation))) return;
  source.terms.*std::get<bool Terms::*>(key.member) = true;
  source.terms.stated.push_back(name);
}

// Before LAPACK 3.10, nrm2 gave 0 for a negative increment. One that does so only at some lengths follows
// neither rule, and is held to the newer one.
bool gives_zero_backwards(const Catalog& catalog, const Operation& operation, const BackendSource& source) {
  const std::unique_ptr<Runner> runner = open_worker_runner(catalog, source);
  if (!runner->info().obstacle.empty()) return false;
  for (const std::size_t length : {2, 5, 64, 67, 4099, 65'537}) {
    for (const std::int64_t increment : {-1, -3}) {
      Call call = blank_call(operation, length);
      std::ranges::fill(call.columns[0].values, 1);
      call.strides = {{ArrayId{0}, 0, increment}};
      const Outcome outcome = runner->call(operation, call);
      if (!outcome.faults.empty() || outcome.outputs.size() != 1 || outcome.outputs[0][ArrayId{1}][0] != 0)
        return false;
    }
  }
  return true;
}

}  // namespace

void assume_fortran_offsets(const Operation& operation, BackendSource& source) {
  const auto is_int = [](const ArraySpec& array) {
    return array.stride_type.value_or(Element::i32) == Element::i32;
  };
  if (has_stride(operation) && std::ranges::all_of(operation.arrays, is_int))
    assume_key("int_offsets", operation, source);
}

std::string assume_blas_contract(const Catalog& catalog, const Operation& operation, BackendSource& source) {
  assume_key("int_offsets", operation, source);
  BackendSource backwards = source;
  assume_key("negative_strides", operation, backwards);
  if (operation.name.ends_with("nrm2") && backwards.terms.stated != source.terms.stated &&
      gives_zero_backwards(catalog, operation, backwards)) {
    return fmt::format(
        "{} gives 0 for a negative increment, by BLAS's older rule, so its sweep has only positive ones",
        source.bindings[0].symbol);
  }
  source = std::move(backwards);
  return "";
}

}  // namespace ulpgate::derived
