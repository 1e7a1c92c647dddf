// The stage "execute": a Runner takes a Call and gives an Outcome.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/engine/execute/process.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate {

struct CallRequest;
struct BulkRequest;
struct BulkReply;

struct CallOptions {
  /// Scales the time-out.
  double patience = 1;
  /// One placement will do, unless it leaves an output in doubt.
  bool brief = false;
};

/// Calls one backend between guards, from any number of threads.
class Runner {
 public:
  virtual ~Runner() = default;

  const std::string& name() const { return source_.name; }
  const BackendSource& source() const { return source_; }
  const BackendInfo& info() const { return info_; }
  const WorkerOptions& options() const { return options_; }
  bool offers(const Operation& operation) const;

  /// Calls every form of the kernel, and in place too where its contract admits that.
  virtual Outcome call(const Operation& operation, const Call& call, const CallOptions& options = {});

  /// The same backend in a process that has made no call. Null if there can be no further process.
  virtual std::unique_ptr<Runner> start_afresh() const { return nullptr; }

  /// Calls the kernel on a range of inputs and screens the results, all beside the kernel. False if it
  /// crashed or hung.
  virtual bool screen(const BulkRequest& request, BulkReply& reply) = 0;
  /// The floating-point numbers that the kernel's code may compare an input with.
  virtual std::vector<double> constants(const Operation& operation) = 0;
  /// In how many calls so far an interpreter saw the kernel compile.
  virtual std::size_t calls_that_compiled() const { return 0; }

 protected:
  Runner(BackendSource source, WorkerOptions options)
      : source_(std::move(source)), options_(std::move(options)) {}

  Runner(const Runner&) = default;

  /// Throws InputError if the contract is impossible, or names what none of the backend's operations has.
  void set_info(const Catalog& catalog, BackendInfo info);

 private:
  friend class Relay;

  virtual Outcome run(const Operation& operation, const Call& call, const CallRequest& request,
                      double patience) = 0;

  BackendSource source_;
  WorkerOptions options_;
  BackendInfo info_;
};

/// Adds what another way to make the same call gave. `variant` words that way, as in "in its staged form".
void add_variant(Outcome& outcome, Outcome other, const std::string& variant);

using Runners = std::vector<std::unique_ptr<Runner>>;

/// Runs the backend in worker processes, which it replaces when they die.
std::unique_ptr<Runner> open_worker_runner(const Catalog& catalog, BackendSource source,
                                           WorkerOptions options = {});

/// Runs one of the catalog's backends in this process, for tests. A crash or a hang is then the caller's own.
std::unique_ptr<Runner> open_local_runner(const Catalog& catalog, const std::string& backend);

/// Stands for `runner`, and leaves each call to `call`.
using RelayedCall = std::function<Outcome(const Operation&, const Call&, const CallOptions&)>;
std::unique_ptr<Runner> open_relay(Runner& runner, RelayedCall call);

/// Opens the named backends and groups, and the plug-ins. With neither, opens the default backends.
Runners open_runners(const Catalog& catalog, const std::vector<std::string>& names,
                     const std::vector<BackendSource>& plugins, const WorkerOptions& options);

}  // namespace ulpgate
