// Declares the coefficients and the exponential, and adds their kernels and the step's to a catalog.
#include <ulpgate/properties/stout/family.hpp>

#include <fmt/format.h>

#include <ulpgate/fixtures/classic/classic.hpp>
#include <ulpgate/properties/stout/arrays.hpp>
#include <ulpgate/properties/stout/smear.hpp>
#include <ulpgate/properties/stout/step.hpp>

namespace ulpgate::stout {
namespace {

enum class Given { invariants, matrices, q };

Arrays declare_arrays(Operation& op, Given given, bool derivatives) {
  Arrays a{op.format};
  if (given == Given::invariants) {
    a.c0 = op.input("c0");
    op.explain("tr Q^3 / 3");
    a.c1 = op.input("c1");
    op.explain("tr Q^2 / 2");
  } else {
    a.q = op.input("q", {3, 3, 2});
    op.explain("[row][column][re, im]");
  }
  if (given == Given::q) {
    a.u = op.output("u", {3, 3, 2});
    return a;
  }
  if (given == Given::matrices) {
    a.q2 = op.input("q2", {3, 3, 2});
    op.explain("Q^2; c0 = Re tr(q2 q) / 3 and c1 = Re tr q2 / 2");
  }
  a.f = op.output("f", {3, 2});
  op.explain("[power of Q][re, im]");
  if (!derivatives) return a;
  a.b1 = op.output("b1", {3, 2});
  op.explain("df/dc1");
  a.b2 = op.output("b2", {3, 2});
  op.explain("df/dc0");
  return a;
}

Budget budget_by_c1(const Arrays& a, std::array<double, 3> errors) {
  return {fmt::format("{}, {} and {} for c1 up to 3, 30 and 100", errors[0], errors[1], errors[2]),
          [=](Item item) {
            const double c1 = shape_of(a, item).c1;
            return errors[c1 <= 3 ? 0 : c1 <= 30 ? 1 : 2];
          }};
}

template <class Real>
Declared<Kernels<Real>> declare(const char* name, Given given, bool derivatives) {
  Operation op(name, format_of<Real>);
  const Arrays a = declare_arrays(op, given, derivatives);
  op.meaning = a.u ? "u = exp(iQ)" : "the coefficients of exp(iQ) = f0 + f1 Q + f2 Q^2";
  if (derivatives) op.meaning += ", and their derivatives";
  op.measure = of_complex_numbers(
      relative_to(a.u ? "1" : "the triple's largest |x[j]| r^j, over r^j, where r = max(1, sqrt(c1))"));
  op.budget =
      budget_by_c1(a, given == Given::invariants ? std::array{4.0, 32.0, 64.0} : std::array{8.0, 48.0, 96.0});
  op.cases = given == Given::invariants && derivatives ? 250'000 : 120'000;
  add_domain(op, a);
  add_sweep(op, a);
  add_reference(op, a);

  return {op, [a](const Kernels<Real>& kernels, const Arguments& in) {
            const Coefficients<Real> out{in.get<Real>(a.f), in.get<Real>(a.b1), in.get<Real>(a.b2)};
            if (a.u) {
              kernels.exp(in.count(), in.get<Real>(a.q), in.get<Real>(a.u));
            } else if (a.q) {
              kernels.from_matrices(in.count(), in.get<Real>(a.q), in.get<Real>(a.q2), out);
            } else {
              kernels.coefficients(in.count(), in.get<Real>(a.c0), in.get<Real>(a.c1), out);
            }
          }};
}

template <class Real>
void add_format(Catalog& catalog) {
  for (const Declared<Kernels<Real>>& declared : declare_operations<Real>()) {
    add_simd_kernels(catalog, declared, simd_kernels<Real>);
    catalog.add("classic", declared.operation, bind_kernel<Kernels<Real>>(declared, classic_kernels<Real>()));
#ifdef ULPGATE_HAS_CUDA
    catalog.add("cuda", declared.operation, bind_device_kernel(declared, cuda_kernels<Real>));
    catalog.add("classic-cuda", declared.operation, bind_device_kernel(declared, classic_cuda_kernels<Real>));
#endif
  }
}

void add_step(Catalog& catalog) {
  const Operation step = declare_step();
  for (const Target target : all_targets) {
    if (!is_supported(target)) continue;
    catalog.add(std::string(name_of(target)), step,
                step_kernel_of([target](const Lattice& lattice, double* links, Stream) {
                  return simd_smearer(lattice, links, target);
                }));
  }
#ifdef ULPGATE_HAS_CUDA
  catalog.add("cuda", step, step_kernel_of(cuda_smearer, true));
#endif
}

}  // namespace

template <class Real>
std::vector<Declared<Kernels<Real>>> declare_operations() {
  return {declare<Real>("stout.coefficients", Given::invariants, true),
          declare<Real>("stout.coefficients_f", Given::invariants, false),
          declare<Real>("stout.from_matrices", Given::matrices, true),
          declare<Real>("stout.from_matrices_f", Given::matrices, false),
          declare<Real>("stout.exp", Given::q, false)};
}

template std::vector<Declared<Kernels<double>>> declare_operations();
template std::vector<Declared<Kernels<float>>> declare_operations();

void add_family(Catalog& catalog) {
  add_format<double>(catalog);
  add_format<float>(catalog);
  add_step(catalog);
  add_smear_task(catalog);
}

}  // namespace ulpgate::stout
