// Parses --plugin, starts a runner for each backend, and finds those that left no result.
#include <ulpgate/cli/support/backends.hpp>

#include <filesystem>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

// "[NAME=]LIB"
BackendSource parse_plugin(const std::string& text) {
  const std::size_t equals = text.find('=');
  const bool is_named = equals != std::string::npos && !std::filesystem::exists(text);
  BackendSource source = is_named ? BackendSource{text.substr(0, equals), text.substr(equals + 1)}
                                  : BackendSource{unnamed_plugin, text};
  if (source.name.empty() || source.library.empty())
    throw InputError("--plugin needs LIB or NAME=LIB, and got '" + text + "'");
  return source;
}

}  // namespace

Backends::Backends(const Job& job) : names(job.backends), workers(job.worker_options()) {
  std::ranges::transform(job.plugins, std::back_inserter(plugins), parse_plugin);
}

Runners Backends::open(const Catalog& catalog) const {
  Runners runners = with_defaults ? open_runners(catalog, {}, {}, workers) : Runners();
  std::ranges::move(open_runners(catalog, names, plugins, workers), std::back_inserter(runners));
  return runners;
}

void Backends::require_named(const Catalog& catalog, Report& report) const {
  const auto require = [&](const std::string& name) {
    if (std::ranges::count(report.required, name) == 0) report.required.push_back(name);
  };
  for (const BackendSource& plugin : plugins) {
    // A library's functions for instructions that this processor lacks are shown as not-run, as ours are.
    const auto ran = [&](const Result& result) {
      const auto source = std::ranges::find(plugins, result.backend, &BackendSource::name);
      const bool is_sibling = source != plugins.end() && source->library == plugin.library &&
                              !plugin.bindings.empty() && plugin.bindings[0].vector_bytes > 0;
      return (result.backend == plugin.name || is_sibling) && result.status != Status::not_run;
    };
    if (std::ranges::none_of(report.results, ran)) require(plugin.name);
  }
  for (const std::string& name : names) {
    const auto is_shown = [&](const Result& result) {
      const Backend* backend = catalog.find_backend(result.backend);
      return result.backend == name || (backend != nullptr && backend->group == name);
    };
    if (std::ranges::none_of(report.results, is_shown)) require(name);
  }
}

}  // namespace ulpgate
