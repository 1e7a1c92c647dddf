// Declares edges.find, and adds its kernels to a catalog.
#include <ulpgate/properties/edges/family.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/fixtures/classic/classic.hpp>
#include <ulpgate/reference/edges.hpp>

namespace ulpgate::edges {

Declared<Kernels> declare_find() {
  Operation op("edges.find", Format::u32, Kind::whole_array);
  op.meaning =
      "the first and last place, counted from 1, of the values 11-45, 50-90, 91, 800-801 and 818-838, and "
      "then "
      "the first place of 900 and above";
  const ArrayId rxn = op.input("rxn");
  op.explain("reaction numbers in ascending order");
  const ArrayId edges = op.output("edges", {11});
  op.explain("zeros for an absent block; all are written, also for n = 0");
  op.domain = {"any values, in ascending order",
               [rxn](Item item) { return std::ranges::is_sorted(item[rxn]); },
               [rxn](Draft item) {
                 if (!std::ranges::is_sorted(item[rxn])) std::ranges::sort(item[rxn]);
               }};
  op.measure = exact();
  op.budget = at_most(0);
  set_screened_reference<Cancellation::harmless>(op, [=]<class Real>(Item in, Answer<Real> out) {
    std::ranges::transform(reference::reaction_edges(in[rxn]), out[edges].begin(),
                           [](std::size_t place) { return static_cast<double>(place); });
  });
  add_sweep(op, rxn);

  return {op, [=](const Kernels& kernels, const Arguments& in) {
            kernels.find(in.count(), in.get<std::uint32_t>(rxn), Table::standard(),
                         in.get<std::uint32_t>(edges));
          }};
}

void add_family(Catalog& catalog) {
  const Declared<Kernels> declared = declare_find();
  add_simd_kernels(catalog, declared, simd_kernels);
  catalog.add("classic", declared.operation, make_kernel(classic_find));
#ifdef ULPGATE_HAS_CUDA
  catalog.add("cuda", declared.operation, bind_device_kernel(declared, cuda_kernels));
  catalog.add("classic-cuda", declared.operation, make_device_kernel(classic_cuda_find));
#endif
}

}  // namespace ulpgate::edges
