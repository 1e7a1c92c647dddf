#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate {

/// Such as "ulpgate_stout_exp_f32".
std::string symbol_of(const Operation& operation);

/// A shared library of plain C functions, as a backend. It stays loaded until the process ends.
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
  template <class T>
  T ask(const char* symbol, T absent) const;
  void read_contract(const Catalog& catalog, const std::string& terms);
  void add_kernel(const Operation& operation);
  void add_bound_kernel(const Catalog& catalog, const Binding& binding);

  std::string library_;
  void* handle_ = nullptr;
  Backend backend_;
  std::string build_;
};

}  // namespace ulpgate
