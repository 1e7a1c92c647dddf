// Writes each kernel as PTX, which the driver compiles for the card at hand.
#include <ulpgate/bench/gpu_kernels.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>

#include <ulpgate/engine/gpu/driver.hpp>

namespace ulpgate {
namespace {

enum class Attribute { multiprocessors = 16, l2_bytes = 38, major_version = 75 };

// The cache does not simply drop its oldest line, so one pass of its own size would leave some behind.
constexpr std::size_t evicting_over_cache = 4;
constexpr unsigned threads_that_evict = 256;
constexpr std::size_t bytes_a_thread = 16;

// Each is the body of a function of `memory` and `rounds`.
constexpr const char* evict_source = R"(
  .reg .b32 v<4>;
  mov.u32 v0, %ctaid.x;
  mov.u32 v1, %ntid.x;
  mov.u32 v2, %tid.x;
  mad.lo.u32 v0, v0, v1, v2;
  mad.wide.u32 memory, v0, 16, memory;
  ld.volatile.global.v4.b32 {v0, v1, v2, v3}, [memory];
)";
constexpr const char* tick_source = R"(
  .reg .b32 start, passed;
  mov.u32 start, %clock;
again:
  mov.u32 passed, %clock;
  sub.u32 passed, passed, start;
  setp.lt.u32 goes_on, passed, rounds;
  @goes_on bra again;
)";
// The store never happens, but keeps the compiler from dropping the sums.
constexpr const char* peak_source = R"(
  .reg .{type} sum<{sums}>;
  .reg .b32 thread;
  mov.u32 thread, %tid.x;
  cvt.rn.{type}.u32 sum0, thread;
  {start}
  {before}
again:
  {round}
  sub.s32 rounds, rounds, 1;
  setp.gt.s32 goes_on, rounds, 0;
  @goes_on bra again;
  {after}
  {total}
  setp.lt.s32 goes_on, rounds, 0;
  @goes_on st.global.{type} [memory], sum0;
)";
// Both operands are one tile of shared memory, in blocks of 8 x 16 bytes without swizzling.
constexpr const char* warp_group_tile = R"(
  .shared .align 128 .b8 tile[8192];
  .reg .b64 operand;
  mov.u64 operand, tile;
  shr.u64 operand, operand, 4;
  or.b64 operand, operand, 0x1000080000;
  wgmma.fence.sync.aligned;
)";

// A loop that keeps one kind of unit busy.
struct Peak {
  const char* type = "f32";
  int sums = 0;
  std::string round;
  /// Of one thread in one round.
  double flops = 0;
  unsigned threads = 1024;
  const char* target = "sm_75";
  const char* before = "";
  const char* after = "";
};

int attribute_of_device(Attribute attribute) {
  int device = 0;
  int value = 0;
  call_driver("cuCtxGetDevice", &device);
  call_driver("cuDeviceGetAttribute", &value, attribute, device);
  return value;
}

void* compile(const char* name, const std::string& body, const std::string& target = "sm_75") {
  const std::string source = fmt::format(
      ".version {}\n.target {}\n.address_size 64\n"
      ".visible .entry {}(.param .u64 given_memory, .param .u32 given_rounds) {{\n"
      ".reg .b64 memory;\n.reg .b32 rounds;\n.reg .pred goes_on;\n"
      "ld.param.u64 memory, [given_memory];\nld.param.u32 rounds, [given_rounds];\n{}\nret;\n}}\n",
      target == "sm_75" ? "6.5" : "8.0", target, name, body);
  void* module = nullptr;
  void* function = nullptr;
  call_driver("cuModuleLoadData", &module, source.c_str());
  call_driver("cuModuleGetFunction", &function, module, name);
  return function;
}

template <class Line>
std::string each_from(int first, int end, const Line& line) {
  std::string text;
  for (int i = first; i < end; ++i) text += line(i);
  return text;
}

std::string sums_from(int first, int count) {
  return fmt::format("{{sum{}{}}}", first,
                     each_from(first + 1, first + count, [](int i) { return fmt::format(", sum{}", i); }));
}

Peak peak_of_multiply_adds(const char* type) {
  constexpr int chains = 8;
  constexpr int steps = 256;
  const auto step = [&](int i) {
    return fmt::format("fma.rn.{0} sum{1}, sum{1}, 0.5, 0.5;\n", type, i % chains);
  };
  return {type, chains, each_from(0, steps, step), 2.0 * steps};
}

Peak peak_of_warp_products() {
  constexpr int chains = 8;
  constexpr int steps = 32;
  const auto step = [](int i) {
    return fmt::format(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {0}, {{thread, thread}}, {{thread}}, {0};\n",
        sums_from(i % chains * 4, 4));
  };
  return {"f32", 4 * chains, each_from(0, steps, step), steps * 2.0 * 16 * 8 * 8 / 32};
}

// On Hopper only these reach the tensor cores' full rate.
Peak peak_of_warp_group_products(bool has_one_byte) {
  constexpr int sums = 128;
  constexpr int steps = 2;
  const int depth = has_one_byte ? 32 : 16;
  const auto step = [&](int) {
    return fmt::format("wgmma.mma_async.sync.aligned.m64n256k{}.f32.{} {}, operand, operand, 1, 1, 1{};\n",
                       depth, has_one_byte ? "e4m3.e4m3" : "f16.f16", sums_from(0, sums),
                       has_one_byte ? "" : ", 0, 0");
  };
  return {.sums = sums,
          .round = each_from(0, steps, step) +
                   "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 1;",
          .flops = steps * 2.0 * 64 * 256 * depth / 128,
          .threads = 256,
          .target = "sm_90a",
          .before = warp_group_tile,
          .after = "wgmma.wait_group.sync.aligned 0;"};
}

Peak peak_for(Format format) {
  constexpr int hopper = 9;
  const NumberType& type = type_of(working_element(format));
  if (!type.floating || type.bytes > 2) return peak_of_multiply_adds(format == Format::f64 ? "f64" : "f32");
  return attribute_of_device(Attribute::major_version) == hopper
             ? peak_of_warp_group_products(type.bytes == 1)
             : peak_of_warp_products();
}

}  // namespace

GpuKernels& GpuKernels::on(Device& device) {
  static GpuKernels kernels(device);
  return kernels;
}

GpuKernels::GpuKernels(Device& device) : device_(device) {
  // That makes its context the current one.
  device.synchronize();
  evicting_bytes_ = evicting_over_cache * static_cast<std::size_t>(attribute_of_device(Attribute::l2_bytes));
  evicting_ = device.allocate(evicting_bytes_);
  evict_ = compile(evict_name, evict_source);
  tick_ = compile(tick_name, tick_source);
  empty_ = compile("ulpgate_empty", "");
}

void GpuKernels::launch(void* function, std::size_t blocks, unsigned threads, int rounds) const {
  void* memory = evicting_.get();
  std::array<void*, 2> parameters{static_cast<void*>(&memory), &rounds};
  call_driver("cuLaunchKernel", function, static_cast<unsigned>(blocks), 1U, 1U, threads, 1U, 1U, 0U,
              device_.stream(), parameters.data(), nullptr);
}

void GpuKernels::evict() const {
  launch(evict_, evicting_bytes_ / bytes_a_thread / threads_that_evict, threads_that_evict);
}

void GpuKernels::tick() const { launch(tick_, 1, 1, cycles_of_a_tick); }

void GpuKernels::do_nothing() const { launch(empty_, 1, 1); }

void GpuKernels::copy(void* destination, const void* source, std::size_t bytes) const {
  call_driver("cuMemcpyAsync", destination, source, bytes, device_.stream());
}

std::function<void()> GpuKernels::spending(double flops, Format format) const {
  const Peak peak = peak_for(format);
  const auto start = [&](int i) { return fmt::format("add.{} sum{}, sum{}, 1.0;\n", peak.type, i, i - 1); };
  const auto add = [&](int i) { return fmt::format("add.{} sum0, sum0, sum{};\n", peak.type, i); };
  const std::string body =
      fmt::format(fmt::runtime(peak_source), fmt::arg("type", peak.type), fmt::arg("sums", peak.sums),
                  fmt::arg("start", each_from(1, peak.sums, start)), fmt::arg("before", peak.before),
                  fmt::arg("round", peak.round), fmt::arg("after", peak.after),
                  fmt::arg("total", each_from(1, peak.sums, add)));
  void* function = compile("ulpgate_peak", body, peak.target);
  const auto blocks = static_cast<std::size_t>(attribute_of_device(Attribute::multiprocessors));
  const double rounds = std::ceil(flops / (peak.flops * peak.threads * static_cast<double>(blocks)));
  return [=, this, threads = peak.threads] { launch(function, blocks, threads, static_cast<int>(rounds)); };
}

}  // namespace ulpgate
