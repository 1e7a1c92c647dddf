// Cuts the patterns into tiles, and calls the backend's kernels on each in the schedule's order.
#include <ulpgate/properties/phylo/tree_driver.hpp>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/device/common/compensated_sum.hpp>
#include <ulpgate/device/phylo/site.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::size_t matrices_size = rates * states * states;
// On the CPU, the three vectors of a step stay in L2 up to about this many sites.
constexpr std::size_t most_tile_sites = 2048;

std::string combine_name(Form form) { return form.name(form.basis == Basis::state ? "partials" : "newview"); }

const Kernel* find_kernel(const Backend& backend, const std::string& operation) {
  const auto found = backend.kernels.find(operation + "/f64");
  return found == backend.kernels.end() ? nullptr : &found->second;
}

// The walk keeps all of its entries in one array, which suits no kernel that asks for alignment or padding.
const Kernel* repeats_kernel_of(const Backend& backend, Form form) {
  const bool fits = form.basis == Basis::state && form.counting == Counting::per_rate &&
                    backend.contract.alignment <= sizeof(std::int32_t) && backend.contract.padding == 1;
  return fits ? find_kernel(backend, repeats_name) : nullptr;
}

const Kernel* any_combine_kernel(const Backend& backend, Form form) {
  for (form.tips = 0; form.tips <= 2; ++form.tips) {
    if (const Kernel* kernel = find_kernel(backend, combine_name(form))) return kernel;
  }
  return repeats_kernel_of(backend, form);
}

// A launch takes as long as a device needs for about this many sites, and repeats take a launch for each tip
// too.
bool repeats_pay_on_a_device(const SiteClasses& classes, const Schedule& schedule, std::size_t patterns) {
  constexpr std::size_t sites_a_launch = 20'000;
  return std::max(classes.total(), classes.subtrees.size() * sites_a_launch) <
         schedule.steps.size() * std::max(patterns, sites_a_launch);
}

int tips_of(const Step& step) {
  return static_cast<int>(step.left.is_tip) + static_cast<int>(step.right.is_tip);
}

// Makes the root one more step, so that its vector holds each site's likelihood at each rate.
Schedule with_root_step(Schedule schedule) {
  schedule.branch_lengths[schedule.root.right.branch] = 0;
  schedule.root.slot = schedule.slots++;
  schedule.steps.push_back(schedule.root);
  return schedule;
}

}  // namespace

std::string obstacle_to(Form form, const Model& model) {
  return form.counting == Counting::total && !RateCategories(model).fits_root_kernel()
             ? "fast scaling keeps no count for each site, which this model's rates need"
             : "";
}

std::optional<Form> best_form(const Backend& backend) {
  for (const Form form : {Form{Basis::state, Counting::per_rate}, Form{Basis::state, Counting::per_site},
                          Form{Basis::eigen, Counting::per_site}, Form{Basis::eigen, Counting::total}}) {
    if (any_combine_kernel(backend, form) != nullptr) return form;
  }
  return {};
}

TreeDriver::TreeDriver(const Catalog& catalog, const Backend& backend, Form form, const Problem& problem)
    : catalog_(catalog),
      backend_(backend),
      form_(form),
      schedule_(problem.tree),
      system_(problem.model),
      categories_(problem.model),
      workspace_(catalog, backend.contract, *any_combine_kernel(backend, form)) {
  const bool eigen = form.basis == Basis::eigen;
  if (const std::string obstacle = obstacle_to(form, problem.model); !obstacle.empty())
    throw InputError(backend.name, obstacle);
  cut_tiles(problem);
  const std::vector<SiteClasses> classes = classes_of(problem);
  if (!categories_.fits_root_kernel()) mixture_.emplace(problem, system_.frequencies, form);
  if (mixture_ || !classes.empty()) schedule_ = with_root_step(schedule_);
  for (std::size_t slot = 0; slot < schedule_.slots + (classes.empty() ? 0 : RepeatWalk::tip_slots); ++slot) {
    slots_.push_back({workspace_.allocate<double>(tiles_[0].count, site_size),
                      workspace_.allocate<std::int32_t>(tiles_[0].count, form.groups())});
  }
  for (const SiteClasses& own : classes) walks_.emplace_back(workspace_, *kernel(repeats_name), own, slots_);
  // What is left for the root's kernel is a tip of gaps, with no branch between it and the root's vector.
  if (uses_repeats() && !mixture_)
    schedule_.root = {{true, problem.patterns.size(), schedule_.root.right.branch},
                      {false, schedule_.root.slot}};
  choose_kernels();

  const auto upload = [&](std::span<const double> values) { return workspace_.upload(values); };
  spectrum_ = {upload(system_.u), upload(system_.u_inverse), upload(system_.lambda)};
  lengths_ = upload(schedule_.branch_lengths);
  tips_ = upload(eigen ? tip_table(system_.ev().data()) : state_tip_table());
  ev_ = upload(system_.ev());
  root_factors_ = eigen ? upload(system_.decay(schedule_.branch_lengths[schedule_.root.left.branch]))
                        : upload(system_.frequencies);
  for (std::size_t group = 0; group < categories_.groups(); ++group) {
    groups_.push_back({categories_.group(group), upload(categories_.group(group)),
                       workspace_.allocate<double>(schedule_.branch_lengths.size(), matrices_size)});
  }
  result_ = workspace_.allocate<double>(1);
  upload_codes(problem);
}

void TreeDriver::choose_kernels() {
  const bool eigen = form_.basis == Basis::eigen;
  if (!eigen) pmatrix_ = kernel("phylo.pmatrix");
  Form form = form_;
  for (const Step& step : schedule_.steps) {
    form.tips = tips_of(step);
    if (combine_[form.tips] == nullptr && !uses_repeats()) combine_[form.tips] = kernel(combine_name(form));
  }
  form.tips = tips_of(schedule_.root);
  if (!mixture_) root_ = kernel(form.name(eigen ? "evaluate" : "edge_likelihood"));
}

const Kernel* TreeDriver::kernel(const std::string& operation) {
  if (const Kernel* own = find_kernel(backend_, operation)) {
    called_.insert(operation + "/f64");
    return own;
  }
  borrowed_.push_back(operation);
  const std::string lender(workspace_.device() != nullptr ? "cuda" : name_of(best_target()));
  return find_kernel(*catalog_.find_backend(lender), operation);
}

void TreeDriver::cut_tiles(const Problem& problem) {
  const std::size_t patterns = problem.weights.size();
  const std::size_t tiles = workspace_.device() != nullptr ? 1 : blocks_for(patterns, most_tile_sites);
  const std::size_t size = blocks_for(patterns, tiles);
  for (std::size_t first = 0; first < patterns; first += size) {
    Tile& tile = tiles_.emplace_back(Tile{first, std::min(size, patterns - first)});
    tile.weights = workspace_.upload(std::span(problem.weights).subspan(first, tile.count));
  }
}

std::vector<SiteClasses> TreeDriver::classes_of(const Problem& problem) const {
  std::vector<SiteClasses> classes;
  if (repeats_kernel_of(backend_, form_) == nullptr) return classes;
  const Schedule schedule = with_root_step(Schedule(problem.tree));
  for (const Tile& tile : tiles_) classes.emplace_back(schedule, problem, tile.first, tile.count);
  const bool has_a_choice =
      workspace_.device() != nullptr && find_kernel(backend_, combine_name(form_)) != nullptr;
  if (has_a_choice && !repeats_pay_on_a_device(classes[0], schedule, tiles_[0].count)) classes.clear();
  return classes;
}

void TreeDriver::upload_codes(const Problem& problem) {
  std::vector<std::string_view> rows(problem.patterns.begin(), problem.patterns.end());
  if (uses_repeats()) std::ranges::fill(rows, "");
  const Codes gaps(problem.weights.size(), any_state);
  rows.emplace_back(gaps);
  for (Tile& tile : tiles_) {
    for (const std::string_view row : rows) {
      const auto* codes = reinterpret_cast<const std::uint8_t*>(row.data());
      tile.codes.push_back(row.empty() ? nullptr
                                       : workspace_.upload(std::span(codes + tile.first, tile.count)));
    }
  }
}

void TreeDriver::compute_matrices(const Group& group) {
  const std::vector<double>& lengths = schedule_.branch_lengths;
  if (pmatrix_ != nullptr) {
    arguments_ = {spectrum_.u, spectrum_.u_inverse, spectrum_.lambda, group.uploaded_rates,
                  lengths_,    group.matrices};
    workspace_.call(*pmatrix_, {lengths.size()}, arguments_);
    return;
  }
  system_.category_rates = group.rates;
  std::vector<RateMatrices> matrices(lengths.size());
  std::ranges::transform(lengths, matrices.begin(), [&](double t) { return system_.eigen_branch(t); });
  workspace_.copy(group.matrices, matrices.data(), std::span(matrices).size_bytes());
}

void TreeDriver::add_children(const Step& step, const Tile& tile) {
  if (step.left.is_tip) arguments_.push_back(tips_);
  for (const Operand& child : {step.left, step.right}) {
    arguments_.push_back(child.is_tip ? static_cast<const void*>(tile.codes[child.index])
                                      : slots_[child.index].vector);
    if (!child.is_tip && form_.counting != Counting::total) arguments_.push_back(slots_[child.index].scale);
  }
}

double TreeDriver::read_result() const {
  double result = 0;
  workspace_.copy(&result, result_, sizeof result);
  return result;
}

double TreeDriver::combine(const Tile& tile, const Group& group) {
  if (uses_repeats()) {
    walks_[static_cast<std::size_t>(&tile - tiles_.data())].run(group.matrices);
    return 0;
  }
  double rescales = 0;
  for (const Step& step : schedule_.steps) {
    arguments_.assign(form_.basis == Basis::eigen ? 1 : 0, ev_);
    for (const Operand& child : {step.left, step.right})
      arguments_.push_back(group.matrices + child.branch * matrices_size);
    add_children(step, tile);
    if (form_.counting == Counting::total) {
      arguments_.insert(arguments_.end(), {tile.weights, slots_[step.slot].vector, result_});
    } else {
      arguments_.insert(arguments_.end(), {slots_[step.slot].vector, slots_[step.slot].scale});
    }
    workspace_.call(*combine_[tips_of(step)], {tile.count}, arguments_);
    if (form_.counting == Counting::total) rescales += read_result();
  }
  return rescales;
}

double TreeDriver::tile_log_likelihood(const Tile& tile) {
  const double rescales = combine(tile, groups_[0]);
  arguments_ = {root_factors_};
  if (form_.basis == Basis::state)
    arguments_.push_back(groups_[0].matrices + schedule_.root.left.branch * matrices_size);
  add_children(schedule_.root, tile);
  arguments_.insert(arguments_.end(), {tile.weights, result_});
  workspace_.call(*root_, {tile.count}, arguments_);
  return read_result() - rescales * log_of_scaling_factor;
}

double TreeDriver::mixed_tile_log_likelihood(const Tile& tile) {
  const VectorSlot& root = slots_[schedule_.root.slot];
  root_vector_.resize(tile.count * site_size);
  root_scale_.resize(tile.count * form_.groups());
  mixture_->begin(tile.first, tile.count);
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    combine(tile, groups_[group]);
    workspace_.copy(root_vector_.data(), root.vector, std::span(root_vector_).size_bytes());
    workspace_.copy(root_scale_.data(), root.scale, std::span(root_scale_).size_bytes());
    mixture_->add(categories_.shares_of(group), root_vector_, root_scale_);
  }
  return mixture_->log_likelihood();
}

double TreeDriver::log_likelihood() {
  for (const Group& group : groups_) compute_matrices(group);
  CompensatedSum lnl{};
  for (const Tile& tile : tiles_)
    lnl.add(mixture_ ? mixed_tile_log_likelihood(tile) : tile_log_likelihood(tile));
  return lnl.value();
}

}  // namespace ulpgate::phylo
