// The same guards as a worker's, with no process between.
#include <mutex>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/execute/worker/bulk_server.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>

namespace ulpgate {
namespace {

class LocalRunner final : public Runner {
 public:
  LocalRunner(const Catalog& catalog, const Backend& backend)
      : Runner({backend.name}, {}), backend_(backend), guards_(catalog, backend), bulk_(catalog, backend) {
    set_info(catalog, describe_backend(catalog, backend));
  }

  bool screen(const BulkRequest& request, BulkReply& reply) override {
    const std::scoped_lock lock(mutex_);
    reply = bulk_.serve(request);
    return true;
  }

  std::vector<double> constants(const Operation& operation) override {
    return constants_near(backend_.kernels.at(operation.key()).code, operation.format == Format::f64);
  }

 private:
  Outcome run(const Operation& operation, const Call& call, const CallRequest& request, double) override {
    const std::scoped_lock lock(mutex_);
    payload_.resize(std::max(payload_.size(), PayloadLayout(request).bytes()));
    write_payload(request, call, payload_);
    CallNotes notes{};
    guards_.serve_call(payload_, notes);
    return read_outcome(operation, info().contract, call, request, notes, payload_, {});
  }

  std::mutex mutex_;
  const Backend& backend_;
  Guards guards_;
  BulkServer bulk_;
  std::vector<std::byte> payload_;
};

}  // namespace

std::unique_ptr<Runner> open_local_runner(const Catalog& catalog, const std::string& backend) {
  const Backend* found = catalog.find_backend(backend);
  if (found == nullptr) throw InputError("no backend is named '" + backend + "'");
  return std::make_unique<LocalRunner>(catalog, *found);
}

}  // namespace ulpgate
