// Computes a whole tree's lnL from one backend's kernels.
#pragma once

#include <set>

#include <ulpgate/engine/execute/workspace.hpp>
#include <ulpgate/fixtures/common/eigensystem.hpp>
#include <ulpgate/properties/phylo/family.hpp>
#include <ulpgate/properties/phylo/rate_mixture.hpp>
#include <ulpgate/properties/phylo/repeat_walk.hpp>
#include <ulpgate/readers/models/rate_categories.hpp>

namespace ulpgate::phylo {

/// The most accurate way to a whole tree for which the backend has a two-child kernel.
std::optional<Form> best_form(const Backend& backend);

/// Why that form cannot serve the model, or nothing.
std::string obstacle_to(Form form, const Model& model);

/// A whole tree's likelihood on any backend. Operations that it lacks are borrowed from our own kernels.
/// It goes over site repeats if the backend has that kernel, and on a device only if they pay.
/// Unless the model has four equally likely rates, the tree is walked once for each group of four rates, and
/// the root's vectors are mixed on the host.
class TreeDriver {
 public:
  TreeDriver(const Catalog& catalog, const Backend& backend, Form form, const Problem& problem);

  /// From the branch lengths on: the matrices, every node, and the root.
  double log_likelihood();
  /// The site repeats of each tile, which the constructor finds too. Empty if the tree is not walked over
  /// them.
  std::vector<SiteClasses> classes_of(const Problem& problem) const;
  bool uses_repeats() const { return !walks_.empty(); }
  /// The operations that this tree needs and the backend lacks.
  const std::vector<std::string>& borrowed() const { return borrowed_; }
  /// The keys of the backend's own kernels that this tree calls.
  const std::set<std::string>& called() const { return called_; }

 private:
  struct Tile {
    std::size_t first = 0;
    std::size_t count = 0;
    const std::int32_t* weights = nullptr;
    /// By node.
    std::vector<const std::uint8_t*> codes;
  };
  struct Group {
    Vector4 rates{};
    const double* uploaded_rates = nullptr;
    double* matrices = nullptr;
  };

  const Kernel* kernel(const std::string& operation);
  void cut_tiles(const Problem& problem);
  void choose_kernels();
  void upload_codes(const Problem& problem);
  void compute_matrices(const Group& group);
  void add_children(const Step& step, const Tile& tile);
  double read_result() const;
  /// Returns the weighted total of rescales, where the kernels count that way.
  double combine(const Tile& tile, const Group& group);
  double tile_log_likelihood(const Tile& tile);
  double mixed_tile_log_likelihood(const Tile& tile);

  const Catalog& catalog_;
  const Backend& backend_;
  Form form_;
  Schedule schedule_;
  Eigensystem system_;
  RateCategories categories_;
  /// Only if the root kernel cannot serve the model.
  std::optional<RateMixture> mixture_;
  Workspace workspace_;
  std::vector<std::string> borrowed_;
  std::set<std::string> called_;

  const Kernel* pmatrix_ = nullptr;
  /// By the number of tips. Null if no step has that many.
  std::array<const Kernel*, 3> combine_{};
  const Kernel* root_ = nullptr;

  Spectrum spectrum_{};
  const double* lengths_ = nullptr;
  const double* tips_ = nullptr;
  const double* ev_ = nullptr;
  /// The frequencies, or d in the eigen basis.
  const double* root_factors_ = nullptr;
  double* result_ = nullptr;
  std::vector<Group> groups_;
  std::vector<Tile> tiles_;
  std::vector<VectorSlot> slots_;
  /// One for each tile, or none.
  std::vector<RepeatWalk> walks_;
  std::vector<const void*> arguments_;
  std::vector<double> root_vector_;
  std::vector<std::int32_t> root_scale_;
};

}  // namespace ulpgate::phylo
