// Seeks the fewest and smallest calls that leave a kernel in the state in which a given call fails. Each try
// takes a new process, so the first search makes all its guesses in one, and repeats the call after each.
#include <ulpgate/engine/search/diagnosis.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

// What a case file may list of its earlier calls.
constexpr double most_earlier_values = 0x1p21;
constexpr std::size_t most_calls_shrunk_alone = 4;

// A whole sweep's calls would not fit in memory, so each is made when it is needed.
using CallMaker = std::function<Batch()>;
using History = std::vector<CallMaker>;

class HistorySearch {
 public:
  HistorySearch(const Sweep& sweep, NewProcess& process, const Call& last, bool brief)
      : sweep_(sweep),
        operation_(sweep.operation()),
        process_(process),
        last_(last),
        judge_(operation_, process.origin(), last),
        brief_(brief) {}

  /// The calls up to the first failure of the last one, which is made between all others.
  std::optional<History> scan() {
    // What the first call decides must be decided by another, and so must what is cached for these sizes.
    History history{realistic(equal_sizes(operation_, 1), 0), realistic(last_.sizes, 1)};
    if (brief_) history.insert(history.begin(), planned(0));
    if (fails_after(history)) return history;
    for (std::size_t index = 0; index < sweep_.size() && !process_.is_late(); ++index) {
      history.insert(history.end(), {[this] { return Batch{last_}; }, planned(index)});
      if (!survives(history.back())) {
        history.clear();
      } else if (last_fails()) {
        return history;
      }
    }
    return {};
  }

  /// The calls that one worker would have made.
  std::optional<History> follow_plan(std::size_t calls) {
    History history;
    for (std::size_t index = 0; index < std::min(calls, sweep_.size()); ++index)
      history.push_back(planned(index));
    return fails_after(history) ? std::optional(history) : std::nullopt;
  }

  bool keep_one(History& history) {
    if (history.size() == 1) return true;
    for (const std::size_t index : {history.size() - 1, std::size_t{0}, std::size_t{1}}) {
      if (!fails_after({history[index]})) continue;
      history = {history[index]};
      return true;
    }
    return false;
  }

  void drop_calls(History& history) {
    for (std::size_t chunk = (history.size() + 1) / 2; chunk > 0; chunk /= 2) {
      for (std::size_t first = 0; first < history.size() && !process_.is_late();) {
        History fewer = history;
        const auto dropped = std::span(fewer).subspan(first, std::min(chunk, fewer.size() - first));
        std::ranges::fill(dropped, nullptr);
        std::erase(fewer, nullptr);
        if (!fewer.empty() && fails_after(fewer)) {
          history = std::move(fewer);
        } else {
          first += chunk;
        }
      }
    }
  }

  /// Empty if it is too long for a file.
  std::optional<CallSequence> sequence_of(const History& history) const {
    CallSequence sequence{.last = last_, .brief = brief_};
    double values = 0;
    for (const CallMaker& make : history) {
      Batch batch = make();
      if (batch.is_void) continue;
      values += values_in(operation_, batch.call.sizes);
      if (values > most_earlier_values && !sequence.earlier.empty()) return {};
      sequence.earlier.push_back({std::move(batch.call)});
    }
    return sequence;
  }

 private:
  CallMaker planned(std::size_t index) const {
    return [this, index] { return sweep_.batch(index); };
  }

  CallMaker realistic(const Sizes& sizes, std::uint32_t variant) const {
    return [=, this] { return sweep_.sample(sweep_.realistic_region(), sizes, variant); };
  }

  bool survives(const CallMaker& make) {
    const Batch batch = make();
    return batch.is_void || !process_.call(batch.call, brief_).lost_worker;
  }

  bool last_fails() { return judge_(process_.call(last_, brief_)).fails(); }

  bool fails_after(const History& history) {
    process_.restart();
    return std::ranges::all_of(history, [this](const CallMaker& make) { return survives(make); }) &&
           last_fails();
  }

  const Sweep& sweep_;
  const Operation& operation_;
  NewProcess& process_;
  const Call& last_;
  RepeatJudge judge_;
  bool brief_;
};

class SequenceShrinker {
 public:
  SequenceShrinker(const NewProcess& process, CallSequence& sequence,
                   const std::function<bool(const CallSequence&)>& fails)
      : process_(process), operation_(process.operation()), best_(sequence), fails_(fails) {}

  void run() {
    // The calls are numbered in order. Two of the same sizes may have to stay so.
    const std::size_t last = best_.earlier.size();
    std::vector<Group> groups{{last, last}};
    if (last > 0) groups.emplace_back(0, last);
    for (std::size_t i = 0; i < last && last <= most_calls_shrunk_alone; ++i) groups.emplace_back(i, i);
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (const bool bisects : {false, true}) {
        for (const Group& group : groups) {
          for (std::size_t axis = 0; axis < operation_.sizes.size(); ++axis)
            has_moved |= bisects ? shorten(group, axis) : limit(group, axis, 1);
        }
      }
    }
    for (const Group& group : groups) {
      if (group.first == group.second) make_plain(group.first);
    }
  }

 private:
  using Group = std::pair<std::size_t, std::size_t>;

  static Call& call_at(CallSequence& sequence, std::size_t place) {
    return place < sequence.earlier.size() ? sequence.earlier[place].call : sequence.last;
  }

  std::size_t longest(Group group, std::size_t axis) const {
    std::size_t size = 0;
    for (std::size_t place = group.first; place <= group.second; ++place)
      size = std::max(size, call_at(best_, place).sizes[axis]);
    return size;
  }

  bool limit(Group group, std::size_t axis, std::size_t most) {
    for (const KeptEnd kept : {KeptEnd::front, KeptEnd::back}) {
      if (process_.is_spent() || longest(group, axis) <= most) return false;
      CallSequence smaller = best_;
      bool is_valid = true;
      for (std::size_t place = group.first; place <= group.second && is_valid; ++place) {
        Call& call = call_at(smaller, place);
        Sizes sizes = call.sizes;
        sizes[axis] = std::min(sizes[axis], most);
        call = crop(operation_, call, sizes, kept);
        is_valid = settle_call(operation_, call);
      }
      if (!is_valid || !fails_(smaller)) continue;
      best_ = std::move(smaller);
      return true;
    }
    return false;
  }

  // The values that are left after this are part of the cause.
  void make_plain(std::size_t place) {
    CallSequence plainer = best_;
    Call& call = call_at(plainer, place);
    for (Column& column : call.columns) {
      std::ranges::fill(column.values, 1.0);
      column.remainders.clear();
    }
    call.strides.clear();
    if (!process_.is_spent() && settle_call(operation_, call) && fails_(plainer)) best_ = std::move(plainer);
  }

  bool shorten(Group group, std::size_t axis) {
    const std::size_t before = longest(group, axis);
    // A size that no round has moved is not tried again.
    std::size_t& passing = passing_.try_emplace({group, axis}, 1).first->second;
    if (group.first != group.second && !has_equal_sizes(axis)) return false;
    const auto passes = [&](std::size_t most) {
      return process_.is_spent() ? std::nullopt : std::optional(!limit(group, axis, most));
    };
    if (before > passing) passing = bisect(passing, before, passes).inside;
    return longest(group, axis) < before;
  }

  bool has_equal_sizes(std::size_t axis) const {
    return best_.earlier.back().call.sizes[axis] == best_.last.sizes[axis];
  }

  const NewProcess& process_;
  const Operation& operation_;
  CallSequence& best_;
  const std::function<bool(const CallSequence&)>& fails_;
  std::map<std::pair<Group, std::size_t>, std::size_t> passing_;
};

}  // namespace

std::optional<CallSequence> find_earlier_calls(const Sweep& sweep, NewProcess& process, const Call& last,
                                               std::size_t planned, bool is_thorough) {
  // State that hangs on an address shows only in one of the two ways of calling.
  for (const bool brief : {true, false}) {
    if (process.is_spent() || !process.is_apart() || !(brief || is_thorough)) break;
    HistorySearch search(sweep, process, last, brief);
    std::optional<History> history = search.scan();
    if (!history && !brief) history = search.follow_plan(planned);
    if (!history || history->empty()) continue;
    if (!search.keep_one(*history)) {
      if (!is_thorough) continue;
      search.drop_calls(*history);
    }
    // A rare race may have struck by chance.
    std::optional<CallSequence> sequence = search.sequence_of(*history);
    if (sequence && process.play(*sequence).fails()) return sequence;
  }
  return {};
}

void shrink_sequence(const NewProcess& process, CallSequence& sequence,
                     const std::function<bool(const CallSequence&)>& fails) {
  SequenceShrinker(process, sequence, fails).run();
}

}  // namespace ulpgate
