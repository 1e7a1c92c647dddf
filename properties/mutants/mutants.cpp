// The list of mutants: an operation and one flaw each.
#include <ulpgate/properties/mutants/mutants.hpp>

#include <algorithm>

#include <ulpgate/fixtures/flawed/clover/plain.hpp>
#include <ulpgate/fixtures/flawed/edges/plain.hpp>
#include <ulpgate/fixtures/flawed/phylo/plain.hpp>
#include <ulpgate/fixtures/flawed/stout/plain.hpp>
#include <ulpgate/properties/clover/family.hpp>
#include <ulpgate/properties/mutants/call_flaws.hpp>
#include <ulpgate/properties/mutants/usual_practice.hpp>
#include <ulpgate/properties/phylo/family.hpp>
#include <ulpgate/properties/stout/family.hpp>
#include <ulpgate/properties/stout/step.hpp>

namespace ulpgate::mutants {
namespace {

void add_mutant(Catalog& catalog, const std::string& key, std::string flaw, Kernel kernel) {
  std::ranges::replace(flaw, '_', '-');
  catalog.backends.push_back({.name = key + ":" + flaw,
                              .group = mutant_group,
                              .only_when_named = true,
                              .kernels = {{key, std::move(kernel)}}});
}

// Gives a family its sound kernels, and returns a function that adds a mutant of one.
template <class Kernels, class Flaw>
auto add_family(Catalog& catalog, const std::vector<Declared<Kernels>>& all,
                std::unique_ptr<Kernels> (*make)(FlawSet<Flaw>)) {
  // The catalog's own declaration has gained its known cases, and so differs from a new one.
  for (const Declared<Kernels>& declared : all) {
    catalog.add(sound_backend, catalog.operation(declared.operation.name, declared.operation.format),
                bind_kernel<Kernels>(declared, make({})));
  }
  return [&catalog, all, make](const std::string& key, Flaw flaw, const char* name) {
    const auto declared =
        std::ranges::find(all, key, [](const Declared<Kernels>& one) { return one.operation.key(); });
    add_mutant(catalog, key, name,
               bind_kernel<Kernels>(all.at(static_cast<std::size_t>(declared - all.begin())), make({flaw})));
  };
}

// A flaw, and its name as text.
#define NAMED(flaw) Flaw::flaw, #flaw

void add_phylo(Catalog& catalog) {
  using phylo::Flaw;
  const auto state = add_family(catalog, phylo::declare_basis(phylo::Basis::state), phylo::plain_kernels);
  state("phylo.pmatrix/f64", NAMED(exp_for_expm1));
  state("phylo.partials/f64", NAMED(rescales_once));
  state("phylo.partials/f64", NAMED(threshold_ignores_last_value));
  state("phylo.partials/f64", NAMED(count_in_16_bits));
  state("phylo.partials_tip_inner/f64", NAMED(threshold_halved));
  state("phylo.partials_tip_tip/f64", NAMED(tip_tip_never_rescales));
  state("phylo.partials_per_rate/f64", NAMED(rates_share_a_rescale));
  state("phylo.partials_per_rate_tip_inner/f64", NAMED(right_matrix_transposed));
  state("phylo.partials_per_rate_tip_tip/f64", NAMED(ambiguous_tip_is_unknown));
  state("phylo.edge_likelihood/f64", NAMED(likelihood_floored));
  state("phylo.edge_likelihood_tip_inner/f64", NAMED(float_log_of_factor));
  state("phylo.edge_likelihood_per_rate/f64", NAMED(zero_rate_sets_the_count));
  state("phylo.edge_likelihood_per_rate_tip_inner/f64", NAMED(weight_in_16_bits));
  const auto eigen = add_family(catalog, phylo::declare_basis(phylo::Basis::eigen), phylo::plain_kernels);
  eigen("phylo.newview/f64", NAMED(rescale_loses_signs));
  eigen("phylo.newview/f64", NAMED(second_rescale_not_counted));
  eigen("phylo.newview_tip_inner/f64", NAMED(threshold_ignores_sign));
  eigen("phylo.newview_tip_tip/f64", NAMED(ev_transposed));
  eigen("phylo.newview_fast/f64", NAMED(total_ignores_weights));
  eigen("phylo.newview_fast_tip_inner/f64", NAMED(zero_weight_counts_once));
  eigen("phylo.newview_fast_tip_tip/f64", NAMED(weight_in_16_bits));
  eigen("phylo.evaluate/f64", NAMED(right_count_dropped));
  eigen("phylo.evaluate_tip_inner/f64", NAMED(magnitude_only_with_two_counts));
  eigen("phylo.evaluate_fast/f64", NAMED(zero_weight_counts_once));
  eigen("phylo.sum/f64", NAMED(float_product));
  eigen("phylo.derivatives/f64", NAMED(derivatives_read_whole_blocks));
  eigen("phylo.derivatives/f64", NAMED(curvature_sign));
  const auto repeats =
      add_family(catalog, std::vector{phylo::declare_repeats()}, phylo::plain_repeat_kernels);
  repeats("phylo.partials_repeats/f64", NAMED(entry_in_8_bits));
}

void add_stout(Catalog& catalog) {
  using stout::Flaw;
  const auto f64 = add_family(catalog, stout::declare_operations<double>(), stout::plain_kernels<double>);
  f64("stout.coefficients/f64", NAMED(series_one_term_short));
  f64("stout.coefficients/f64", NAMED(neither_branch_takes_the_cutoff));
  f64("stout.coefficients/f64", NAMED(tiny_c0_dropped));
  f64("stout.coefficients_f/f64", NAMED(float_coefficient));
  f64("stout.from_matrices/f64", NAMED(squaring_drops_the_quotient));
  f64("stout.from_matrices_f/f64", NAMED(flip_misses_a_conjugate));
  f64("stout.exp/f64", NAMED(nan_at_zero));
  f64("stout.exp/f64", NAMED(halves_at_most_twice));
  const auto f32 = add_family(catalog, stout::declare_operations<float>(), stout::plain_kernels<float>);
  f32("stout.coefficients/f32", NAMED(first_lane_picks_the_branch));
  f32("stout.coefficients_f/f32", NAMED(neither_branch_takes_the_cutoff));
  f32("stout.from_matrices/f32", NAMED(flip_keeps_the_sign_of_b2));
  f32("stout.exp/f32", NAMED(nan_past_equal_eigenvalues));
  const auto step = [](stout::Flaws flaws) {
    return stout::step_kernel_of([flaws](const stout::Lattice& lattice, double* links, Stream) {
      return plain_smearer(lattice, links, flaws);
    });
  };
  catalog.backend(sound_backend).kernels[stout::step_key] = step({});
  add_mutant(catalog, stout::step_key, "spatial_step_takes_every_staple",
             step({Flaw::spatial_step_takes_every_staple}));
}

void add_clover(Catalog& catalog) {
  using clover::Flaw;
  std::vector<Declared<clover::Kernels>> all;
  for (const clover::FieldOperation& declared : clover::declare_operations())
    all.push_back(on_plain_layout(declared));
  const auto add = add_family(catalog, all, clover::plain_kernels);
  add("clover.twist/f64", NAMED(float_diagonal));
  add("clover.twist/f64", NAMED(small_twist_dropped));
  add("clover.twist/f32", NAMED(conjugate_missing));
  add("clover.twist/q16", NAMED(truncates));
  add("clover.twist/q16", NAMED(zero_norm_gives_nan));
  add("clover.twist_inverse/f64", NAMED(twist_loses_sign));
  add("clover.twist_inverse/f32", NAMED(gamma_missing));
  add("clover.twist_inverse/q16", NAMED(blocks_share_a_norm));
  add("clover.twist_inverse/q16", NAMED(rounds_outwards_early));
  add("clover.invert/f64", NAMED(small_pivot_is_singular));
  add("clover.invert/f32", NAMED(status_never_set));
  add("clover.pack/q16", NAMED(multiplies_by_reciprocal));
  add("clover.pack_blocks/q16", NAMED(norm_skips_last_value));
  add("clover.pack_with_norm/q16", NAMED(truncates));
  add("clover.unpack/q16", NAMED(decodes_by_32768));
}

void add_edges(Catalog& catalog) {
  using edges::Flaw;
  const auto kernel = [](edges::Flaws flaws) {
    return Kernel{[flaws](const Arguments& in) {
      plain_find(flaws, in.count(), in.get<std::uint32_t>(ArrayId{0}), in.get<std::uint32_t>(ArrayId{1}));
      return 0;
    }};
  };
  const auto add = [&](Flaw flaw, const char* name) {
    add_mutant(catalog, "edges.find/u32", name, kernel({flaw}));
  };
  catalog.backend(sound_backend).kernels["edges.find/u32"] = kernel({});
  add(NAMED(signed_comparison));
  add(NAMED(values_in_16_bits));
  add(NAMED(places_in_16_bits));
  add(NAMED(range_one_short));
  add(NAMED(single_item_is_absent));
  add(NAMED(seam_every_1024));
}

void add_call_flaws(Catalog& catalog) {
  using Flaw = CallFlaw;
  const auto add = [&](const std::string& key, CallFlaw flaw, const char* name) {
    add_mutant(catalog, key, name,
               with_flaw(flaw, *catalog.select({key})[0], catalog.backend(sound_backend).kernels.at(key)));
  };
  add("phylo.evaluate_fast_tip_inner/f64", NAMED(skips_the_tail));
  add("phylo.evaluate/f64", NAMED(counts_in_16_bits));
  add("phylo.sum_tip_inner/f64", NAMED(writes_past_the_end));
  add("phylo.sum_tip_tip/f64", NAMED(skips_one_past_a_block));
  add("phylo.partials/f64", NAMED(assumes_alignment));
  add("phylo.pmatrix/f64", NAMED(leaves_rounding_upwards));
  add("stout.coefficients/f32", NAMED(skips_the_tail));
  add("stout.from_matrices_f/f32", NAMED(changes_an_input));
  add("stout.exp/f32", NAMED(leaves_flush_to_zero_on));
  add("stout.exp/f32", NAMED(transposes_the_result));
  add("stout.exp/f64", NAMED(keeps_state));
  add("clover.twist/f32", NAMED(reads_past_the_end));
  add("clover.pack/q16", NAMED(hangs_on_zero));
  add("clover.unpack_blocks/q16", NAMED(writes_before_the_start));
  add("clover.unpack/q16", NAMED(counts_in_16_bits));
  add("edges.find/u32", NAMED(reads_before_the_start));
  add("edges.find/u32", NAMED(touches_item_0_when_empty));
}

#undef NAMED

}  // namespace

void add_mutants(Catalog& catalog) {
  catalog.backend(sound_backend).only_when_named = true;
  add_phylo(catalog);
  add_stout(catalog);
  add_clover(catalog);
  add_edges(catalog);
  add_call_flaws(catalog);
  add_usual_practice_task(catalog);
}

}  // namespace ulpgate::mutants
