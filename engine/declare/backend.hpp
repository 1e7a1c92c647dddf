// The thing under test: a backend, its kernels and its contract, and the GPU that they may run on.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <ulpgate/core/fields.hpp>
#include <ulpgate/engine/declare/call.hpp>

namespace ulpgate {

/// An output that may be given the same memory as an input.
struct InPlace {
  std::string output;
  std::string input;
  ULPGATE_FIELDS(output, input)
};

/// One of an operation's `weaker_contracts`.
struct ChosenContract {
  std::string name;
  int value = 0;
  ULPGATE_FIELDS(name, value)
};

/// What a backend asks of its callers, and what it promises them.
struct Contract {
  /// Every array starts on a multiple of this many bytes; 0 means only its element's size.
  std::size_t alignment = 0;
  /// Per-item arrays extend to a multiple of this many items.
  std::size_t padding = 1;
  /// It sums in no fixed order, so the same call may give other bits.
  bool unordered = false;
  /// Its sums do not get worse with their length, so it is held to the budget without the per-item part.
  bool compensated = false;
  /// What the padding of an input holds. NaN stands for anything at all.
  double padding_value = 0;
  bool negative_strides = false;
  /// It may take a subnormal input for zero, and give zero for a subnormal result.
  bool flushes_subnormals = false;
  /// An item's bits do not depend on its place, on the other items, or on how many there are.
  bool invariant = false;
  std::vector<InPlace> in_place;
  std::vector<ChosenContract> weaker;
  /// Its callers keep every offset within the range of an `int`, as Fortran's do.
  bool int_offsets = false;
  ULPGATE_FIELDS(alignment, padding, unordered, compensated, padding_value, negative_strides,
                 flushes_subnormals, invariant, in_place, weaker, int_offsets)
};

inline bool chooses(const Contract& contract, const std::string& name, int value) {
  return std::ranges::any_of(
      contract.weaker, [&](const ChosenContract& one) { return one.name == name && one.value == value; });
}

inline constexpr std::size_t largest_alignment = 256;
inline constexpr std::size_t most_padding = 65'536;

/// A part of an allocation.
struct ByteRange {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

struct DeviceCopy {
  void* destination = nullptr;
  void* source = nullptr;
  std::size_t bytes = 0;
};

/// What a caller has on its stream around a kernel: a slow writer of its arrays, and a reader of its outputs.
struct StreamTraffic {
  std::vector<DeviceCopy> writes;
  std::vector<DeviceCopy> reads;
  /// The writer starts this long after the kernel has returned, so that other streams can run ahead.
  double head_start = 0;
  /// A kernel may wait for its stream, so after this many seconds the writer starts in any case.
  double most_delay = 0;
};

class BulkScreen;

/// A GPU as the engine sees it. Every member throws when the device reports an error.
class Device {
 public:
  virtual ~Device() = default;
  virtual std::string name() const = 0;
  /// Zeroed, and aligned to 256 bytes.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;
  /// The host's memory, of a kind that the device copies to fastest.
  virtual std::shared_ptr<std::byte[]> allocate_on_host(std::size_t bytes) {
    return std::make_unique_for_overwrite<std::byte[]>(bytes);
  }
  /// Copies in any direction, after the work on `stream`, and waits for it.
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void* stream() = 0;
  virtual void synchronize() = 0;
  /// Address space in which only the listed parts, in ascending order, need memory. Null if there is no room.
  virtual std::shared_ptr<std::byte> reserve(std::size_t bytes, std::span<const ByteRange> /*parts*/) {
    return allocate(bytes);
  }
  /// Gives `enqueue` a stream that has this traffic, and that the default stream does not wait for. Returns
  /// whether the writer was delayed by all of `most_delay`.
  virtual bool amid_traffic(const StreamTraffic& traffic, const std::function<void(void* stream)>& enqueue) {
    for (const DeviceCopy& one : traffic.writes) copy(one.destination, one.source, one.bytes);
    enqueue(stream());
    for (const DeviceCopy& one : traffic.reads) copy(one.destination, one.source, one.bytes);
    return false;
  }
  /// Null if the device cannot screen results itself. The host then does.
  virtual std::shared_ptr<BulkScreen> open_screen() { return nullptr; }
};

/// A call's arrays in the order of their declaration, and the stream if they are on a device.
struct Arguments {
  std::span<const std::size_t> sizes;
  void* const* arrays = nullptr;
  void* stream = nullptr;
  /// For each array, the steps of its axes. They are given only if the operation has a strided array.
  const std::int64_t* const* steps = nullptr;
  /// For each input, its first values in the host's memory, from which a number can be passed by value.
  const void* const* host_inputs = nullptr;
  /// For each array, the bytes of one step. If null, those of its element.
  const std::size_t* pitches = nullptr;

  std::size_t count() const { return sizes[0]; }
  std::int64_t stride(ArrayId array, std::size_t axis = 0) const {
    return steps[static_cast<std::size_t>(array)][axis];
  }

  template <class T>
  T* get(ArrayId array) const {
    return static_cast<T*>(arrays[static_cast<std::size_t>(array)]);
  }
  /// Null for an array that this form of an operation lacks.
  template <class T>
  T* get(std::optional<ArrayId> array) const {
    return array ? get<T>(*array) : nullptr;
  }
};

/// A call whose inputs a backend has put into a layout of its own, so that `run` can be timed alone.
struct PreparedCall {
  std::function<int()> run;
  /// Writes the outputs to the call's arrays.
  std::function<int()> fetch;
};

/// What the type of a C++ function says of one of its parameters.
struct ParameterType {
  bool is_pointer = false;
  bool is_const = false;
  /// Of the number, or of what it points to. 0 for a type that says nothing, such as `void` or a struct.
  std::size_t bytes = 0;
  bool is_floating = false;
};

struct Kernel {
  /// Returns 0, or a status that becomes a finding.
  std::function<int(const Arguments&)> call;
  std::function<PreparedCall(const Arguments&)> prepare;
  /// The arrays are in the device's memory.
  bool on_device = false;
  /// The function's parameters, if `make_kernel` saw them, which must then fit the operation.
  std::vector<ParameterType> parameters;
  /// A form on host pointers that a plug-in exports beside the one on device pointers.
  std::shared_ptr<const Kernel> host_form;
  /// Where its machine code begins, if that is known. The constants that it uses may be cut-offs.
  const void* code = nullptr;
};

/// A kernel's `call`, made from its `prepare`. The gate knows this type, and then judges only the one form.
struct RunAndFetch {
  int operator()(const Arguments& arguments) const {
    const PreparedCall prepared = prepare(arguments);
    const int status = prepared.run();
    return status != 0 ? status : prepared.fetch();
  }
  std::function<PreparedCall(const Arguments&)> prepare;
};

/// An implementation of some operations.
struct Backend {
  std::string name;
  /// A name that selects it together with its like, such as "simd".
  std::string group;
  bool only_when_named = false;
  Contract contract;
  /// Says why it cannot run here, or nothing. It is asked in a worker process.
  std::function<std::string()> obstacle = [] { return std::string(); };
  /// By `Operation::key`.
  std::map<std::string, Kernel> kernels;
};

}  // namespace ulpgate
