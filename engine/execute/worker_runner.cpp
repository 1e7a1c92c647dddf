// The Runner that real runs use: a pool of worker processes, lent to one thread at a time.
#include <condition_variable>
#include <mutex>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/cpp_runtime.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/execute/runner_task.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

constexpr double seconds_to_open = 120;
// Kept for the next call up to this size, since fresh pages are slow.
constexpr std::size_t most_kept_payload = std::size_t{32} << 20U;

// Only a stray write to the blackboard would ask for more.
constexpr std::uint64_t most_configurations = 1U << 16U;

// Processes take turns on a GPU in slices far longer than a call, so one worker at a time is fastest.
std::mutex& gpu_mutex() {
  static std::mutex mutex;
  return mutex;
}

// An exception is a crash, as it is in C++.
void explain_status(const Explanation& explanation, Outcome& outcome) {
  if (explanation.of == Explanation::Of::declined_call)
    std::erase_if(outcome.faults, [](const Fault& fault) { return fault.kind == fault_kind::status; });
  for (Fault& fault : outcome.faults) {
    if (fault.kind != fault_kind::status) continue;
    fault.detail.assign(explanation.text.begin(), std::ranges::find(explanation.text, '\0'));
    if (explanation.of == Explanation::Of::exception) fault.kind = fault_kind::crash;
  }
}

// As C++, Python and the frameworks word it.
bool tells_of_no_memory(const Fault& fault) {
  constexpr std::array words{"bad_alloc", "MemoryError", "out of memory", "can't allocate memory",
                             "RESOURCE_EXHAUSTED"};
  return fault.kind == fault_kind::crash && std::ranges::any_of(words, [&](const char* word) {
           return fault.detail.find(word) != std::string::npos;
         });
}

Fault fault_of_stream(StreamFault fault) {
  return {.kind = fault_kind::stream,
          .detail =
              fault == StreamFault::left_behind
                  ? "its outputs were not ready for the next work on its stream; it leaves work on another "
                    "stream, and does not make the one that it is given wait for that"
                  : "it did not wait for earlier work on its stream, which was still writing its arrays; it "
                    "launches on the default stream, or on another that does not wait for the one that it "
                    "is given"};
}

// Most configurations agree in every bit, and the gate need neither keep nor score those again.
void drop_known_outputs(const Outcome& known, Outcome& outcome) {
  const auto is_same = [](const Column& left, const Column& right) {
    return std::ranges::equal(left.values, right.values, same_value) && left.remainders == right.remainders;
  };
  std::erase_if(outcome.outputs, [&](const Call& outputs) {
    return std::ranges::any_of(known.outputs, [&](const Call& other) {
      return std::ranges::equal(outputs.columns, other.columns, is_same);
    });
  });
}

std::uint64_t count_in(const BulkReply& reply, std::uint32_t BlockSummary::*member) {
  std::uint64_t count = 0;
  for (const BlockSummary& block : reply.blocks) count += block.*member;
  return count;
}

// The configuration with the most failures speaks for all. What another leaves open goes to ordinary calls.
void add_configuration(BulkReply& reply, BulkReply other) {
  if (other.broke_guard ||
      count_in(other, &BlockSummary::failures) > count_in(reply, &BlockSummary::failures))
    std::swap(reply, other);
  if (other.broke_guard) reply = other;
  if (reply.broke_guard) return;
  std::ranges::set_difference(other.doubts, reply.doubts, std::back_inserter(other.rechecks));
  reply.unlisted_rechecks += other.unlisted_rechecks;
  if (other.doubts.empty() && !reply.doubts.empty())
    reply.unlisted_rechecks += count_in(other, &BlockSummary::doubts);
  for (std::size_t i = 0; i < std::min(reply.outputs.size(), other.outputs.size()); ++i) {
    for (std::uint32_t item = 0; item < std::min(reply.outputs[i].size(), other.outputs[i].size()); ++item) {
      if (reply.outputs[i][item] != other.outputs[i][item]) other.broken.push_back(item);
    }
  }
  for (const auto list : {&BulkReply::rechecks, &BulkReply::broken}) {
    std::vector<std::uint32_t>& all = reply.*list;
    all.insert(all.end(), (other.*list).begin(), (other.*list).end());
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
  }
}

class WorkerRunner final : public Runner {
 public:
  WorkerRunner(const Catalog& catalog, BackendSource backend, WorkerOptions worker_options)
      : Runner(std::move(backend), std::move(worker_options)) {
    if (!is_python() && !source().library.empty()) consider_cpp_runtime_of(source().library);
    BackendInfo first;
    std::unique_ptr<WorkerProcess> worker = start_worker(first);
    set_info(catalog, first);
    uses_gpu_ = !first.device.empty() || worker->channel().blackboard().uses_gpu != 0;
    if (first.obstacle.empty()) idle_.push_back(std::move(worker));
  }

  WorkerRunner(const WorkerRunner& model, std::unique_ptr<WorkerProcess> worker)
      : Runner(model), uses_gpu_(model.uses_gpu_.load()), most_workers_(1) {
    idle_.push_back(std::move(worker));
  }

  std::unique_ptr<Runner> start_afresh() const override {
    BackendInfo described;
    std::unique_ptr<WorkerProcess> worker;
    try {
      worker = start_worker(described);
    } catch (const InputError&) {
      // It loaded once, so it lacks only something that the other workers hold, such as the GPU's memory.
      return nullptr;
    }
    if (described.build != info().build) throw InputError(label(), "the file changed during the run");
    return described.obstacle.empty() ? std::make_unique<WorkerRunner>(*this, std::move(worker)) : nullptr;
  }

  bool screen(const BulkRequest& request, BulkReply& reply) override {
    for (Choice choice; choice.place < choice.count; ++choice.place) {
      const std::optional<std::string> text = ask(Message::screen, to_message(request), choice);
      if (!text) return false;
      auto own = from_message<BulkReply>(*text);
      choice.place == 0 ? void(reply = std::move(own)) : add_configuration(reply, std::move(own));
    }
    return true;
  }

  std::vector<double> constants(const Operation& operation) override {
    Choice any;
    const auto text =
        ask(Message::constants,
            to_message(ConstantsRequest{operation.key(), operation.format == Format::f64}), any);
    return text ? from_message<std::vector<double>>(*text) : std::vector<double>();
  }

  Ending run_task(const std::string& request, std::string& reply) {
    Loan loan(*this);
    loan.worker().channel().set_text(request);
    Ending ending = loan.worker().request(Message::task, options().timeout);
    loan.lives = ending.way == Ending::Way::done;
    if (loan.lives) reply = loan.worker().channel().text();
    return ending;
  }

  std::size_t calls_that_compiled() const override { return calls_that_compiled_; }

 private:
  // Which of a kernel's configurations to call. The call then tells how many there are, and this one's name.
  struct Choice {
    std::uint64_t place = 0;
    std::uint64_t count = 1;
    std::string variant;
  };

  // Counts a worker as busy, and hands it back unless it has died.
  class Loan {
   public:
    explicit Loan(WorkerRunner& runner) : runner_(runner), worker_(runner.take_worker()) {}
    ~Loan() { runner_.give_back(lives ? std::move(worker_) : nullptr); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    WorkerProcess& worker() const { return *worker_; }
    bool lives = false;

   private:
    WorkerRunner& runner_;
    std::unique_ptr<WorkerProcess> worker_;
  };

  bool is_python() const { return !source().interpreter.empty(); }
  std::string label() const { return source().library.empty() || is_python() ? name() : source().library; }

  std::unique_ptr<WorkerProcess> start_worker(BackendInfo& described) const {
    auto worker = std::make_unique<WorkerProcess>(
        is_python() ? std::vector{source().library} : options().arguments, source().interpreter);
    worker->channel().set_text(to_message(source()));
    const Ending ending = worker->request(Message::open, std::max(seconds_to_open, options().timeout));
    if (ending.way != Ending::Way::done) throw InputError(label(), "while loading, it " + ending.detail);
    described = from_message<BackendInfo>(worker->channel().text());
    return worker;
  }

  // A set-up may fail only in a second worker, as when it takes a lock or a licence. The threads then share
  // the workers that there are.
  std::unique_ptr<WorkerProcess> take_worker() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return !idle_.empty() || busy_ < most_workers_; });
      ++busy_;
      if (!idle_.empty()) {
        std::unique_ptr<WorkerProcess> worker = std::move(idle_.back());
        idle_.pop_back();
        return worker;
      }
      const std::size_t others = busy_ - 1;
      lock.unlock();
      BackendInfo described;
      try {
        std::unique_ptr<WorkerProcess> worker = start_worker(described);
        if (described.build != info().build) throw InputError(label(), "the file changed during the run");
        if (described.obstacle.empty()) return worker;
        if (others == 0) throw InputError(label(), "it could not be started again: " + described.obstacle);
      } catch (...) {
        give_back(nullptr);
        throw;
      }
      lock.lock();
      --busy_;
      most_workers_ = std::min(most_workers_, others);
      changed_.notify_all();
    }
  }

  void give_back(std::unique_ptr<WorkerProcess> worker) {
    const std::scoped_lock lock(mutex_);
    if (worker) idle_.push_back(std::move(worker));
    --busy_;
    changed_.notify_all();
  }

  Ending request_with(Choice& choice, WorkerProcess& worker, Message message, double timeout) {
    if (!is_python()) return worker.request(message, timeout);
    worker.channel().blackboard().tuning = {.chosen = choice.place};
    worker.channel().blackboard().has_compiled = 0;
    Ending ending = worker.request(message, timeout);
    const Blackboard& board = worker.channel().blackboard();
    choice.count = std::clamp(board.tuning.configurations, choice.count, most_configurations);
    choice.variant.assign(board.tuning.variant.begin(), std::ranges::find(board.tuning.variant, '\0'));
    if (board.has_compiled != 0) ++calls_that_compiled_;
    return ending;
  }

  // Empty if the worker did not live to answer.
  std::optional<std::string> ask(Message message, const std::string& text, Choice& choice) {
    std::unique_lock gpu_turn(gpu_mutex(), std::defer_lock);
    if (uses_gpu_) gpu_turn.lock();
    Loan loan(*this);
    loan.worker().channel().set_text(text);
    loan.lives = request_with(choice, loan.worker(), message, options().timeout).way == Ending::Way::done;
    return loan.lives ? std::optional(loan.worker().channel().text()) : std::nullopt;
  }

  Outcome run(const Operation& operation, const Call& call, const CallRequest& request,
              double patience) override {
    Outcome outcome;
    // The call has failed once it has cost a worker, and each further configuration might cost another.
    for (Choice choice; choice.place < choice.count && !outcome.lost_worker; ++choice.place) {
      Outcome own = run_one(operation, call, request, patience, choice);
      if (choice.place == 0 && choice.variant.empty()) return own;
      if (!request.is_large && !info().contract.invariant) drop_known_outputs(outcome, own);
      add_variant(outcome, std::move(own),
                  choice.variant.empty() ? "with a later configuration" : choice.variant);
    }
    return outcome;
  }

  Outcome run_one(const Operation& operation, const Call& call, const CallRequest& request, double patience,
                  Choice& choice) {
    std::unique_lock gpu_turn(gpu_mutex(), std::defer_lock);
    const auto arrival = std::chrono::steady_clock::now();
    if (uses_gpu_) gpu_turn.lock();
    Loan loan(*this);
    const auto queued = std::chrono::steady_clock::now() - arrival;

    Channel& channel = loan.worker().channel();
    const std::size_t bytes = PayloadLayout(request).bytes();
    write_payload(request, call, channel.resize(bytes));
    channel.blackboard().call = {};
    const Ending ending = request_with(choice, loan.worker(), Message::call, options().timeout * patience);
    // A copy, since a process that the kernel forked may still be writing.
    const CallNotes notes = channel.blackboard().call;
    Outcome outcome =
        read_outcome(operation, info().contract, call, request, notes, channel.resize(bytes), ending);
    outcome.queued = queued;
    if (notes.stream_fault != StreamFault::none)
      outcome.faults.push_back(fault_of_stream(notes.stream_fault));
    if (is_python()) explain_status(channel.blackboard().explanation, outcome);
    outcome.ran_out_of_memory |= request.is_large && std::ranges::any_of(outcome.faults, tells_of_no_memory);
    // A kernel on host pointers may open the GPU in its first call.
    if (channel.blackboard().uses_gpu != 0) uses_gpu_ = true;
    if (bytes > most_kept_payload) channel.release_payload();
    loan.lives = ending.way == Ending::Way::done;
    return outcome;
  }

  std::atomic<bool> uses_gpu_ = false;
  std::atomic<std::size_t> calls_that_compiled_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<WorkerProcess>> idle_;
  std::size_t busy_ = 0;
  std::size_t most_workers_ = source().most_workers;
};

}  // namespace

Ending run_task(Runner& runner, const std::string& name, const std::string& request, std::string& reply) {
  return dynamic_cast<WorkerRunner&>(runner).run_task(to_message(TaskRequest{name, request}), reply);
}

std::unique_ptr<Runner> open_worker_runner(const Catalog& catalog, BackendSource source,
                                           WorkerOptions options) {
  return std::make_unique<WorkerRunner>(catalog, std::move(source), std::move(options));
}

}  // namespace ulpgate
