#pragma once

#include <algorithm>
#include <filesystem>

#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/engine/files/config.hpp>
#include <ulpgate/engine/run/verify.hpp>

// Groups of options that several subcommands share.
namespace ulpgate {

std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups);

template <class Enum>
std::vector<std::string> choices_of() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

/// The parser has already checked that it is one of the choices.
template <class Enum>
Enum chosen(const std::string& name) {
  const std::vector<std::string> names = choices_of<Enum>();
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

struct ThreadOption {
  std::vector<Option> options();
  std::size_t count() const;

  std::uint64_t threads = usable_cores();
};

struct BackendOptions {
  std::vector<Option> options();
  WorkerOptions worker_options() const;
  std::vector<BackendSource> plugin_sources() const;
  Runners open(const Catalog& catalog) const;
  /// Makes the report require each plug-in and backend that was named and has no result, so that it cannot
  /// pass. A built-in backend that this machine cannot run is shown as not-run, and left to --require.
  void require_named(const Catalog& catalog, Report& report) const;

  std::vector<std::string> backends;
  std::vector<std::string> plugins;
  double timeout = WorkerOptions().timeout;
  /// The plug-ins and the listed kernels, once `Subjects` has said how each is called.
  std::optional<std::vector<BackendSource>> bound;
  /// The default backends run beside them.
  bool with_defaults = false;
};

/// The backend of a plug-in that is given no name, and that of the outputs which `check` reads.
inline constexpr const char* unnamed_plugin = "plugin";
inline constexpr const char* checked_files = "files";

/// "[NAME=]LIB"
BackendSource parse_plugin(const std::string& text);

struct SweepOptions {
  std::vector<Option> options();
  VerifyOptions verify_options(std::size_t threads) const;

  std::string effort = "standard";
  std::uint64_t seed = 1;
};

struct ConfigOption {
  std::vector<Option> options();
  /// Reads the named file, or else ulpgate.toml if the current folder has one.
  Configuration apply(Catalog& catalog) const;
  /// Throws InputError if a waiver of one of the operations names a backend that is neither built in nor
  /// among the runners.
  void check_waived_backends(const Configuration& configuration, const Catalog& catalog,
                             const std::vector<const Operation*>& operations, const Runners& runners) const;
  /// The option that chooses the same configuration from any folder.
  std::string selector() const;
  /// The file that is read, or nothing.
  std::string path() const;
  /// Its content. It is read only once, since it may be a pipe.
  const std::string& text() const;

  std::string file;
  /// Options that override it, each after a blank.
  std::string overrides;
  mutable std::optional<std::string> content;
};

/// The same file from any folder. A link keeps its name, since a later build may point it elsewhere.
std::string from_anywhere(const std::filesystem::path& file);

}  // namespace ulpgate
