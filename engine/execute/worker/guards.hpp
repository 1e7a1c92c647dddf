// Calls a kernel between guards, which catch what it does wrong beside its results.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/worker/arena.hpp>

namespace ulpgate {

/// One way to call a kernel.
struct KernelForm {
  /// Such as "in its staged form". Empty for the first.
  std::string variant;
  std::function<int(const Arguments&)> call;
  bool on_device = false;
};

/// Every form that the kernel has. `bench` may time any of them, so each is judged.
std::vector<KernelForm> forms_of(const Kernel& kernel);

/// The rounding mode, flush-to-zero and the exception masks, without the sticky flags.
std::uint64_t floating_point_state();

/// How one call of a kernel ended, if it returned.
struct Return {
  int status = 0;
  /// The floating-point state has then been put back.
  bool changed_state = false;
  bool is_clean() const { return status == 0 && !changed_state; }
};

/// Calls a kernel under the gate's clock, and waits for `device` if that is given.
Return call_watched(const KernelForm& form, Device* device, const Arguments& arguments);

/// One word over and over, long enough to be copied quickly.
class Filler {
 public:
  explicit Filler(std::uint32_t word) { words_.fill(word); }
  Filler(Element element, double value) {
    const std::vector values(sizeof words_ / size_of(element), value);
    store_elements(element, values, words_.data());
  }

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words_)); }

 private:
  alignas(double) std::array<std::uint32_t, 256> words_{};
};

/// What lies past the last item of the input at this place, where a contract pads it.
Filler padding_for(const ArrayRequest& array, std::size_t index, const Contract& contract);

/// Calls the kernel on a request's arrays, and notes what it does wrong at once. False if it returns a
/// status.
bool call_noted(const CallRequest& request, std::span<const std::byte> payload, const KernelForm& form,
                Device* device, void* const* arrays, CallNotes& notes);

void serve_large_call(const CallRequest& request, const KernelForm& form, const Contract& contract,
                      Device* device, std::vector<Arena>& arenas, std::span<std::byte> payload,
                      CallNotes& notes);

/// What the runs on a busy stream keep from one call to the next.
struct StreamChecks {
  /// Holds what the stream's writer will write, and what its reader has read.
  Arena staging;
  std::size_t count = 0;
  /// The runs in which the kernel waited for the writer, which is right but slow.
  std::size_t waits = 0;
  bool has_found_fault = false;
};

/// The worker's side of a call: runs a kernel in every placement, and notes each guard that it breaks.
class Guards {
 public:
  Guards(const Catalog& catalog, const Backend& backend) : catalog_(catalog), backend_(backend) {}

  /// The payload holds the request and its inputs, and gets the outputs. The notes start as zeros.
  void serve_call(std::span<std::byte> payload, CallNotes& notes);

 private:
  const Catalog& catalog_;
  const Backend& backend_;
  std::map<std::string, std::vector<KernelForm>> forms_;
  std::vector<Arena> host_arenas_;
  std::vector<Arena> device_arenas_;
  std::optional<StreamChecks> stream_checks_;
};

}  // namespace ulpgate
