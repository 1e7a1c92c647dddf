// A compiled reference, loaded into the gate.
#pragma once

#include <map>
#include <mutex>

#include <ulpgate/engine/declare/scalar_code.hpp>
#include <ulpgate/engine/execute/worker/arena.hpp>
#include <ulpgate/engine/source/build.hpp>
#include <ulpgate/reference/scalar/entry.hpp>

namespace ulpgate::source {

/// One copy of the library, with static variables of its own, for one thread at a time.
class Instance {
 public:
  Instance(const std::string& library, const std::string& name);

  /// Room for an argument, which ends where any access faults.
  std::span<scalar::Real> room_for(std::size_t argument, std::size_t count, std::size_t row,
                                   bool is_null = false);
  /// With those arguments. Returns how it went wrong, or nothing. `has_returned` is false if the machine
  /// stopped it.
  std::string call(scalar::Metered& machine, bool& has_returned);

  scalar::Entry entry;

 private:
  std::string contain(scalar::Metered& machine, const std::function<void()>& work) const;

  std::vector<Arena> arenas_;
  std::vector<scalar::Slot> slots_;
};

class Library {
 public:
  /// Each is built once in a process.
  static std::shared_ptr<Library> of(const Request& request);
  explicit Library(const Request& request);

  /// It comes back when the pointer goes.
  std::shared_ptr<Instance> borrow();
  std::optional<std::size_t> branch_at(long site) const;

  std::string name;
  std::string digest;
  std::vector<std::string> parameter_names;
  /// The result comes last.
  std::vector<scalar::Parameter> parameters;
  std::vector<Branch> branches;

 private:
  std::string bytes_;
  std::map<long, std::size_t> branch_by_site_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Instance>> idle_;
};

}  // namespace ulpgate::source
