// What a kernel is timed on: its arrays, with realistic inputs on the host or a device, and its ceiling.
#pragma once

#include <deque>

#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/workspace.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Whose outputs are judged, and what is known of them.
struct Audit {
  const Backend* backend = nullptr;
  /// For this operation. Each has the findings that it lets through.
  std::vector<Waiver> waivers;
  /// The first thing that was wrong, and the reason of a waiver that was needed.
  std::string fault;
  std::string excuse;
  /// Outputs that have passed, for each set of inputs.
  std::array<std::vector<Call>, 2> passed;
};

class Workload {
 public:
  /// A few hundred items repeat until the per-item arrays take about `bytes`.
  Workload(const Operation& operation, std::size_t bytes, Device* device);
  /// At just these sizes. Throws InputError if the reference cannot check them.
  Workload(const Operation& operation, const Sizes& sizes, Device* device);

  std::size_t count() const { return sizes_[0]; }
  const Sizes& sizes() const { return sizes_; }
  std::size_t bytes() const;
  Workspace& memory() { return memory_; }

  /// Ready to run, with any packing done. It is so only until the inputs change.
  PreparedCall prepare(const Kernel& kernel) const;
  /// Puts other values at the same addresses.
  void change_inputs();
  /// So that no earlier call's outputs can pass for the next one's.
  void spoil_outputs() const;

  /// Runs the call once, and judges its outputs.
  void check(const PreparedCall& call, Audit& audit);
  /// Judges what the calls since `spoil_outputs` have left, unless each of them works on the last one's
  /// results.
  void check_repeated(const PreparedCall& call, Audit& audit);

 private:
  struct Inputs {
    Call call;
    /// As they lie in memory: one period, or for a large call, all.
    std::vector<std::vector<std::byte>> stored;
    std::unique_ptr<Oracle> oracle;
  };

  const Call& pattern() const { return inputs_[current_].call; }
  void add_inputs(Call call);
  void lay_out();
  void fill_input(std::size_t array, bool only_the_ends) const;
  Call read_outputs(std::size_t first) const;
  Outcome read_sample() const;
  void judge(const PreparedCall& call, int status, Audit& audit);

  const Operation& operation_;
  Workspace memory_;
  Sizes sizes_;
  std::function<Call(std::uint32_t variant)> draw_;
  std::deque<Inputs> inputs_;
  std::size_t current_ = 0;
  std::vector<void*> arrays_;
  std::vector<const void*> host_inputs_;
  CallRequest request_;
  std::vector<const std::int64_t*> steps_;
  /// Kept, since fresh pages would take longer than the copies that they serve.
  mutable std::vector<std::byte> poison_;
  mutable std::vector<std::byte> fetched_;
};

// Kernels that only move memory or compute, whose speed no real kernel can beat.

/// Reads the operation's inputs and writes its outputs, with the widest vectors and no arithmetic.
Kernel cpu_ceiling(const Operation& operation, const Sizes& call_sizes = {1});
/// Makes so many operations as fused multiply-adds in registers: in f64 for that format, and else in f32.
void spend_at_cpu_peak(double flops, Format format);

}  // namespace ulpgate
