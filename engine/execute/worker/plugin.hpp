// A shared library of plain C functions as a backend, and the names under which it exports them.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate {

/// Such as "ulpgate_stout_exp_f32".
std::string symbol_of(const Operation& operation);
/// How to call the function that `describe` shows, in its form on the host or on a device.
Binding bind_own_name(const Operation& operation, bool on_device);

/// It stays loaded until the process ends.
class Plugin {
 public:
  /// Throws InputError if it cannot be loaded, exports a name that is unknown, or exports no kernel.
  Plugin(const Catalog& catalog, const BackendSource& source);
  ~Plugin();
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  const Backend& backend() const { return backend_; }
  /// A digest of the file that was loaded.
  const std::string& build() const { return build_; }

 private:
  void* find(const std::string& symbol) const;
  int ask(const std::string& symbol, int absent) const;
  Contract read_contract(const Catalog& catalog, Terms terms) const;
  void add_own_kernels(const Catalog& catalog, const Operation& operation);
  void add_bound_kernel(const Catalog& catalog, const Binding& binding);

  std::string library_;
  void* handle_ = nullptr;
  Backend backend_;
  std::string build_;
};

}  // namespace ulpgate
