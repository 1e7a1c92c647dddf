// A whole tree over site repeats, where equal columns of a subtree are computed once.
#pragma once

#include <ulpgate/engine/execute/workspace.hpp>
#include <ulpgate/properties/phylo/schedule.hpp>

namespace ulpgate::phylo {

/// The classes of equal columns in every subtree, for some of a problem's patterns. They depend on the
/// topology, and not on the model or the branch lengths.
struct SiteClasses {
  /// One call of the kernel. A tip has one too, which takes its codes' entries from a table.
  struct Subtree {
    std::size_t count = 0;
    /// Where its left entries begin in `entries`. The right ones follow.
    std::size_t first_entry = 0;
    /// The children's places among the subtrees, or `no_child` for a tip.
    std::array<std::size_t, 2> children{};
    std::size_t branch = 0;
    std::size_t slot = 0;
  };
  static constexpr std::size_t no_child = SIZE_MAX;

  /// The schedule's last step is its root, whose right branch has no length. The root has a class for each
  /// pattern.
  SiteClasses(const Schedule& schedule, const Problem& problem, std::size_t first, std::size_t count);

  std::size_t total() const { return entries.size() / 2; }

  std::vector<Subtree> subtrees;
  std::vector<std::int32_t> entries;
};

/// Each holds a vector and its counts.
struct VectorSlot {
  double* vector = nullptr;
  std::int32_t* scale = nullptr;
};

/// Computes the root's vector through `phylo.partials_repeats`. Refers to the workspace and the kernel.
class RepeatWalk {
 public:
  /// A tip takes one of this many slots past the schedule's own.
  static constexpr std::size_t tip_slots = 2;

  RepeatWalk(Workspace& workspace, const Kernel& kernel, const SiteClasses& classes,
             const std::vector<VectorSlot>& slots);

  /// `matrices` holds each branch's.
  void run(const double* matrices);

 private:
  struct KernelCall {
    Sizes sizes;
    std::size_t branch;
    std::array<const void*, 9> arrays;
  };

  Workspace& workspace_;
  const Kernel& kernel_;
  std::vector<KernelCall> calls_;
};

}  // namespace ulpgate::phylo
