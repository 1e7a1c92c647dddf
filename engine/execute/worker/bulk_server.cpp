// Calls a kernel on a range of inputs in long calls, and screens the results. The guards are those of any
// call, but they are set and read in the screen's own memory, and say only that one broke. The gate finds out
// which.
#include <ulpgate/engine/execute/worker/bulk_server.hpp>

#include <algorithm>
#include <cfenv>
#include <cstring>

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/screen/encoding.hpp>

namespace ulpgate {

class BulkServer::LongCalls {
 public:
  LongCalls(BulkServer& server, const BulkRequest& request, std::vector<KernelForm> forms)
      : server_(server),
        request_(request),
        forms_(std::move(forms)),
        device_(forms_[0].on_device ? &server.catalog_.device() : nullptr) {
    std::memcpy(&program_, request.program.data(), std::min(sizeof program_, request.program.size()));
    array_count_ = program_.input_count + program_.output_count;
    if (device_ != nullptr && !server.device_screen_) server.device_screen_ = device_->open_screen();
    if (!server.host_screen_) server.host_screen_ = open_host_screen();
    screens_on_device_ =
        device_ != nullptr && server.device_screen_ && server.device_screen_->can_screen(program_);
    screen_ = screens_on_device_ ? server.device_screen_.get() : server.host_screen_.get();
    server.host_arenas_.resize(sets * set_size);
    if (device_ != nullptr) server.device_arenas_.resize(sets * set_size, Arena(device_));
    for (std::size_t i = 0; i < array_count_; ++i) {
      canaries_[i] = memory(screens_on_device_, Set::canaries, i, fence_bytes);
      screen_->fill(canaries_[i], fence_bytes, canary_for(width_of(i), i));
    }
  }

  BulkReply run() {
    const BulkRange& range = request_.range;
    const std::uint32_t most_cases = std::min(screen_->cases_a_call(), request_.most_cases);
    BulkReply reply;
    for (std::uint32_t done = 0; done < range.cases; done += most_cases) {
      part_ = {range.first + done * range.step, range.step, std::min(most_cases, range.cases - done)};
      if (!try_part(done, reply)) return {.broke_guard = true};
    }
    if (reply.doubts.size() > most_listed_doubts) reply.doubts.clear();
    return reply;
  }

 private:
  /// Each has room for all of the operation's arrays. A kernel that is not beside the screen gets `remote`.
  enum class Set : std::size_t { canaries, inputs, first, other, repeat, remote };
  static constexpr std::size_t sets = 6;
  static constexpr std::size_t set_size = screen::most_inputs + screen::most_outputs;
  static constexpr std::size_t fence_bytes = 2 * largest_alignment;
  using Pointers = std::array<void*, set_size>;

  std::size_t cases() const { return round_up(part_.cases, block_cases); }

  std::size_t width_of(std::size_t array) const {
    const bool is_input = array < program_.input_count;
    return static_cast<std::size_t>(
        (is_input ? program_.inputs[array].encoding : program_.outputs[array - program_.input_count].encoding)
            .bytes);
  }
  std::size_t bytes_of(std::size_t array) const { return cases() * width_of(array); }
  // With the padding that the kernel may write.
  std::size_t room_of(const LongWay& way, std::size_t array) const {
    return round_up(
        round_up(cases() / way.row, server_.backend_.contract.padding) * way.row * width_of(array),
        sizeof(std::uint32_t));
  }
  std::byte* memory(bool on_device, Set set, std::size_t array, std::size_t bytes) const {
    Arena& arena = (on_device ? server_.device_arenas_
                              : server_.host_arenas_)[static_cast<std::size_t>(set) * set_size + array];
    arena.reserve(bytes);
    return arena.address(0);
  }

  void copy(void* to, const void* from, std::size_t bytes, bool touches_device) const {
    touches_device ? device_->copy(to, from, bytes) : void(std::memcpy(to, from, bytes));
  }

  bool try_part(std::uint32_t offset, BulkReply& reply) {
    for (std::size_t i = 0; i < program_.input_count; ++i)
      inputs_[i] = memory(screens_on_device_, Set::inputs, i, bytes_of(i));
    screen_->generate(program_, part_, inputs_.data());
    Pointers first{};
    if (!call_whole(request_.ways[0], Set::first, first)) return false;
    BulkReply own = screened(first, offset);
    for (const LongWay& way : std::span(request_.ways).subspan(1)) {
      Pointers other{};
      if (!call_whole(way, Set::other, other)) return false;
      if (outputs_differ(first, other)) note_rechecks(own, screened(other, offset), offset, reply);
    }
    reply.blocks.insert(reply.blocks.end(), own.blocks.begin(), own.blocks.end());
    if (reply.doubts.size() <= most_listed_doubts)
      reply.doubts.insert(reply.doubts.end(), own.doubts.begin(), own.doubts.end());
    return true;
  }

  BulkReply screened(const Pointers& arrays, std::uint32_t offset) const {
    // A library that was linked with -ffast-math turns on flush-to-zero, under which the screen would lose
    // subnormal inputs.
    femode_t mode{};
    fegetmode(&mode);
    fesetmode(FE_DFL_MODE);
    BulkReply reply;
    screen_->reduce(program_, part_, offset, arrays.data(), reply);
    fesetmode(&mode);
    std::ranges::sort(reply.doubts);
    return reply;
  }

  // What the screen doubts of another way's results, and the blocks in which only those fail.
  void note_rechecks(const BulkReply& first, const BulkReply& other, std::uint32_t offset,
                     BulkReply& reply) const {
    std::size_t doubts = 0;
    const auto add = [&](std::uint32_t place) {
      reply.rechecks.size() < most_listed_doubts ? reply.rechecks.push_back(place)
                                                 : void(++reply.unlisted_rechecks);
    };
    for (const std::uint32_t place : other.doubts) add(place);
    for (std::uint32_t block = 0; block < other.blocks.size(); ++block) {
      doubts += other.blocks[block].doubts;
      if (other.blocks[block].failures == 0 || first.blocks[block].failures > 0) continue;
      for (std::uint32_t place = block * block_cases;
           place < std::min((block + 1) * block_cases, part_.cases); ++place)
        add(offset + place);
    }
    reply.unlisted_rechecks += doubts - other.doubts.size();
  }

  bool outputs_differ(const Pointers& a, const Pointers& b) const {
    for (std::size_t i = program_.input_count; i < array_count_; ++i) {
      if (screen_->differ(a[i], b[i], bytes_of(i))) return true;
    }
    return false;
  }

  // A result may equal the poison by chance, and is then the same over the other poison.
  bool call_whole(const LongWay& way, Set set, Pointers& arrays) {
    if (!call(way, set, 0, arrays)) return false;
    bool holds_poison = false;
    for (std::size_t i = program_.input_count; i < array_count_ && !holds_poison; ++i)
      holds_poison =
          way.homes[i] == i && screen_->holds(arrays[i], cases(), width_of(i), poison_for(width_of(i), 0));
    Pointers again{};
    return !holds_poison || (call(way, Set::repeat, 1, again) && !outputs_differ(arrays, again));
  }

  // Leaves the arrays in `set`. Returns whether the guards held.
  bool call(const LongWay& way, Set set, std::size_t poison, Pointers& arrays) {
    const KernelForm& form = forms_.at(way.form);
    const bool is_remote = form.on_device != screens_on_device_;
    const auto window_of = [&](Set own, std::size_t i) {
      return memory(own == Set::remote ? form.on_device : screens_on_device_, own, i,
                    room_of(way, i) + 2 * fence_bytes);
    };
    Pointers passed{};
    for (std::size_t i = 0; i < array_count_; ++i) {
      arrays[i] = window_of(set, way.homes[i]) + fence_bytes;
      passed[i] = is_remote ? window_of(Set::remote, way.homes[i]) + fence_bytes : arrays[i];
      if (way.homes[i] != i) continue;
      screen_->fill(window_of(set, i), fence_bytes, canary_for(width_of(i), i));
      screen_->fill(window_of(set, i) + fence_bytes + room_of(way, i), fence_bytes,
                    canary_for(width_of(i), i));
      i < program_.input_count ? copy(arrays[i], inputs_[i], bytes_of(i), screens_on_device_)
                               : screen_->fill(arrays[i], bytes_of(i), poison_for(width_of(i), poison));
      if (is_remote)
        copy(window_of(Set::remote, i), window_of(set, i), room_of(way, i) + 2 * fence_bytes, true);
    }
    if (!call_form(way, form, passed)) return false;
    for (std::size_t i = 0; i < array_count_; ++i) {
      if (way.homes[i] != i) continue;
      if (is_remote)
        copy(window_of(set, i), window_of(Set::remote, i), room_of(way, i) + 2 * fence_bytes, true);
      const bool must_stay = i < program_.input_count && std::ranges::count(way.homes, i) == 1;
      if (screen_->differ(window_of(set, i), canaries_[i], fence_bytes) ||
          screen_->differ(window_of(set, i) + fence_bytes + room_of(way, i), canaries_[i], fence_bytes) ||
          (must_stay && screen_->differ(arrays[i], inputs_[i], bytes_of(i))))
        return false;
    }
    return true;
  }

  bool call_form(const LongWay& way, const KernelForm& form, const Pointers& arrays) const {
    Sizes sizes(request_.size_count, 1);
    sizes[way.row_size] = way.row;
    sizes[0] = cases() / way.row;
    const auto row = static_cast<std::int64_t>(way.row);
    std::array<const std::int64_t*, set_size> steps{};
    // Of the later axes, at most one has more than one entry.
    const std::array<std::int64_t, 6> row_steps{row, 1, 1, 1, 1, 1};
    steps.fill(row_steps.data());
    std::array<std::uint32_t, screen::most_inputs> first_bits{};
    screen::inputs_at(program_, part_.first, first_bits.data());
    std::array<const void*, set_size> numbers{};
    for (std::size_t i = 0; i < program_.input_count; ++i) numbers[i] = &first_bits[i];
    Device* device = form.on_device ? device_ : nullptr;
    // The guards were set on the device's stream, and the kernel may use another.
    if (device != nullptr) device->synchronize();
    void* stream = device != nullptr ? device->stream() : nullptr;
    return call_watched(form, device, {sizes, arrays.data(), stream, steps.data(), numbers.data()})
        .is_clean();
  }

  BulkServer& server_;
  const BulkRequest& request_;
  std::vector<KernelForm> forms_;
  Device* device_;
  screen::Program program_;
  std::size_t array_count_ = 0;
  bool screens_on_device_ = false;
  BulkScreen* screen_ = nullptr;
  BulkRange part_;
  Pointers canaries_{};
  Pointers inputs_{};
};

BulkReply BulkServer::serve(const BulkRequest& request) {
  std::vector<KernelForm> forms = forms_of(backend_.kernels.at(request.operation));
  if (request.listed.inputs.empty()) return LongCalls(*this, request, std::move(forms)).run();
  return make_listed_calls(catalog_, backend_.contract, forms, request.listed);
}

}  // namespace ulpgate
