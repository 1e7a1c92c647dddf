// Lists every form of each likelihood operation, and adds their kernels to a catalog.
#include <ulpgate/properties/phylo/family.hpp>

#include <ulpgate/fixtures/flawed/phylo/plain.hpp>
#include <ulpgate/properties/phylo/likelihood.hpp>

namespace ulpgate::phylo {

std::string Form::name(const std::string& stem) const {
  constexpr std::array countings{"", "_per_rate", "_fast"};
  constexpr std::array tip_forms{"", "_tip_inner", "_tip_tip"};
  return "phylo." + stem + countings[static_cast<std::size_t>(counting)] + tip_forms[tips];
}

std::vector<Declared<Kernels>> declare_basis(Basis basis) {
  const std::array countings{Counting::per_site,
                             basis == Basis::state ? Counting::per_rate : Counting::total};
  std::vector<Declared<Kernels>> all;
  if (basis == Basis::state) all.push_back(declare_pmatrix());
  for (const Counting counting : countings) {
    for (const int tips : {0, 1, 2}) all.push_back(declare_combine({basis, counting, tips}));
  }
  for (const Counting counting : countings) {
    for (const int tips : {0, 1}) all.push_back(declare_log_likelihood({basis, counting, tips}));
  }
  if (basis == Basis::eigen) {
    for (const int tips : {0, 1, 2}) all.push_back(declare_sum({basis, Counting::total, tips}));
    all.push_back(declare_derivatives());
  }
  return all;
}

void add_family(Catalog& catalog) {
  const std::shared_ptr<const Kernels> classic = plain_kernels(classic_flaws);
  for (const Basis basis : {Basis::state, Basis::eigen}) {
    for (const Declared<Kernels>& declared : declare_basis(basis)) {
      add_simd_kernels(catalog, declared, simd_kernels);
      if (basis == Basis::eigen) catalog.add("classic", declared.operation, bind_kernel(declared, classic));
#ifdef ULPGATE_HAS_CUDA
      catalog.add("cuda", declared.operation, bind_device_kernel(declared, cuda_kernels));
#endif
    }
  }
  const Declared<RepeatKernels> repeats = declare_repeats();
  add_simd_kernels(catalog, repeats, simd_repeat_kernels);
#ifdef ULPGATE_HAS_CUDA
  catalog.add("cuda", repeats.operation, bind_device_kernel(repeats, cuda_repeat_kernels));
#endif
  add_likelihood_task(catalog);
}

}  // namespace ulpgate::phylo
