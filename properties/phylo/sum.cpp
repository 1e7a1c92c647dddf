// Declares phylo.sum, the product of two children from which the derivatives are computed.
#include <ulpgate/properties/phylo/arrays.hpp>
#include <ulpgate/properties/phylo/branches.hpp>

namespace ulpgate::phylo {

Declared<Kernels> declare_sum(Form form) {
  Operation op(Form{.tips = form.tips}.name("sum"), Format::f64);
  op.meaning = "table = x1 o x2, which the derivatives are computed from";
  const SumArrays a{Children(op, "x1", "x2", form), op.output("table", {rates, states})};
  op.domain = {"vectors lie in [-1, 1] and obey the scaling rule",
               [a](Item item) { return a.children.in_domain(item); },
               [a](Draft item) { a.children.repair(item); }};
  op.measure = relative();
  op.budget = at_most(1);
  add_reference(op, a);

  a.children.add_regions(op);
  op.quantities.push_back({"largest x2",
                           [a](Item item) { return largest_magnitude(a.children.right.values(item)); },
                           form.tips == 2 ? 1e-4 : scaling_threshold, 1});
  for (const bool skewed : {false, true}) {
    if (!a.children.tips) break;
    const auto generate = [a, skewed](Random& random, Draft item) {
      a.children.write_tips(item, Eigensystem(skewed ? skewed_model(random) : typical_model(random)).ev());
    };
    const auto holds = [tips = *a.children.tips, skewed](Item item) {
      const Values table = item[tips];
      return (spread(std::array{table[1 * states], table[2 * states], table[4 * states],
                                table[8 * states]}) >= 3) == skewed;
    };
    op.regions.push_back({skewed ? "skewed models" : "typical models", generate, holds, Scope::call});
  }
  if (form.tips == 2) op.cases = 44'000;

  return {op, [a](const Kernels& kernels, const Arguments& in) {
            kernels.sum(in.count(), a.children.left.bind(in), a.children.right.bind(in),
                        in.get<double>(a.table));
          }};
}

}  // namespace ulpgate::phylo
