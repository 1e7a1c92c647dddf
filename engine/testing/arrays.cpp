// Right and faulty kernels of the family "array".
#include <ulpgate/engine/testing/arrays.hpp>

#include <numeric>

#include <ulpgate/engine/declare/reference.hpp>

namespace ulpgate::toys {
namespace {

void add(Catalog& catalog, const std::string& backend, const Operation& op, Kernel kernel,
         Contract contract) {
  catalog.add(backend, op, std::move(kernel));
  catalog.backend(backend).contract = std::move(contract);
}

enum class Slip { none, wide, tile, dense, gap, unsigned_stride, offset_i32, offset_u32, hasty };

template <Slip Planted>
void shift(std::size_t rows, std::size_t cols, const float* x, std::int64_t x_stride, float* y,
           std::int64_t y_stride) {
  if (Planted == Slip::dense) x_stride = static_cast<std::int64_t>(cols);
  // Every row is read where it would lie if the stride were positive, counted from the lowest address.
  if (Planted == Slip::unsigned_stride && x_stride < 0 && rows > 0) {
    x += static_cast<std::int64_t>(rows - 1) * x_stride;
    x_stride = -x_stride;
  }
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(rows); ++i) {
    std::int64_t offset = i * x_stride;
    if (Planted == Slip::offset_i32) offset = static_cast<std::int32_t>(offset);
    if (Planted == Slip::offset_u32) offset = static_cast<std::uint32_t>(offset);
    const float first = x[offset];
    float* row = y + i * y_stride;
    for (std::size_t j = 0; j < cols; ++j) {
      const bool is_lost =
          (Planted == Slip::wide && j >= 2048) || (Planted == Slip::tile && i >= 48 && j >= 48);
      row[j] = (x + offset)[j] + (is_lost ? 0 : Planted == Slip::hasty ? x[offset] : first);
    }
    if (Planted == Slip::gap && i > 0 && y_stride > static_cast<std::int64_t>(cols)) row[-1] = 0;
  }
}

// y[i][j] = x[i][j] + x[i][0]
void add_shift(Catalog& catalog) {
  Operation op("array.shift", Format::f32);
  op.items("rows");
  const Extent cols = op.size("cols", 1);
  const ArrayId x = op.input("x", {cols});
  const ArrayId y = op.output("y", {cols});
  op.strided(x);
  op.strided(y);
  set_screened_reference<Cancellation::harmless>(op, [=]<class Real>(Item in, Answer<Real> out) {
    for (std::size_t j = 0; j < in[x].size(); ++j) out[y][j] = Real(in[x][j]) + in[x][0];
  });
  op.budget = at_most(0.5);
  op.uniform_region("ordinary", x, 1, 2);
  op.cases = 800;
  const Contract in_place{.in_place = {{"y", "x"}}};
  add(catalog, "good-anyhow", op, make_kernel(shift<Slip::none>),
      {.negative_strides = true, .invariant = true, .in_place = in_place.in_place});
  add(catalog, "wide-rows", op, make_kernel(shift<Slip::wide>), {});
  add(catalog, "second-tile", op, make_kernel(shift<Slip::tile>), {});
  add(catalog, "no-stride", op, make_kernel(shift<Slip::dense>), {});
  add(catalog, "fills-gap", op, make_kernel(shift<Slip::gap>), {});
  add(catalog, "unsigned-stride", op, make_kernel(shift<Slip::unsigned_stride>), {.negative_strides = true});
  add(catalog, "good-forwards", op, make_kernel(shift<Slip::unsigned_stride>), {});
  add(catalog, "signed-offset", op, make_kernel(shift<Slip::offset_i32>), {});
  add(catalog, "unsigned-offset", op, make_kernel(shift<Slip::offset_u32>), {});
  add(catalog, "hasty", op, make_kernel(shift<Slip::hasty>), in_place);
  add(catalog, "good-apart", op, make_kernel(shift<Slip::hasty>), {});
}

// y += x
void add_update(Catalog& catalog) {
  Operation op("array.add", Format::f32);
  const ArrayId x = op.input("x");
  const ArrayId y = op.input("y");
  const ArrayId sum = op.update(y);
  set_screened_reference<Cancellation::harmless>(
      op, [=]<class Real>(Item in, Answer<Real> out) { out[sum][0] = Real(in[y][0]) + in[x][0]; });
  op.uniform_region("ordinary", x, 1, 2);
  op.uniform_region("any y", y, 1, 2);
  op.cases = 800;
  catalog.add("good", op, make_kernel(+[](std::size_t n, const float* from, float* to) {
                for (std::size_t i = 0; i < n; ++i) to[i] += from[i];
              }));
  // Its last vector overlaps the one before, which is harmless only where the output is no input.
  catalog.add("overlapping-tail", op, make_kernel(+[](std::size_t n, const float* from, float* to) {
                for (std::size_t i = 0; i < (n < 4 ? n : n / 4 * 4); ++i) to[i] += from[i];
                for (std::size_t i = n - 4; n > 4 && n % 4 != 0 && i < n; ++i) to[i] += from[i];
              }));
}

// It sums whole vectors, and takes off what it believes the padding to hold.
template <int Padding>
void padded_sum(std::size_t n, const float* x, float* total) {
  const std::size_t padded = (n + 3) / 4 * 4;
  *total =
      static_cast<float>(std::accumulate(x, x + padded, 0.0) - Padding * static_cast<double>(padded - n));
}

Operation declare_sum(const char* name, double factor) {
  Operation op(name, Format::f32, Kind::reduction);
  const ArrayId x = op.input("x");
  const ArrayId total = op.output("total");
  set_screened_reference<Cancellation::harmless>(
      op, [=]<class Real>(Item in, Answer<Real> out) { out[total][0] = Real(in[x][0]) * factor; });
  op.measure = relative();
  op.budget.per_item = 0.5;
  op.uniform_region("positive", x, 0, 1);
  op.cases = 800;
  return op;
}

void add_sums(Catalog& catalog) {
  const Operation op = declare_sum("array.sum", 1);
  add(catalog, "good-on-zeros", op, make_kernel(padded_sum<0>), {.padding = 4});
  add(catalog, "good-on-ones", op, make_kernel(padded_sum<1>), {.padding = 4, .padding_value = 1});
  add(catalog, "expects-zeros", op, make_kernel(padded_sum<0>), {.padding = 4, .padding_value = 1});
  add(catalog, "reads-padding", op, make_kernel(padded_sum<0>), {.padding = 4, .padding_value = NAN});
  // No term of this one is exact.
  catalog.add(declare_sum("array.tenths", 0.1));
}

// From f32 to a narrow type. The wrong one cuts off the digits that do not fit.
void add_narrowing(Catalog& catalog, Format format) {
  Operation op("array.narrow", format);
  const Element element = working_element(format);
  const ArrayId x = op.input("x", {}, Element::f32);
  const ArrayId y = op.output("y");
  set_screened_reference<Cancellation::harmless>(
      op, [=]<class Real>(Item in, Answer<Real> out) { out[y][0] = in[x][0]; });
  op.measure = strict_ulps();
  op.budget = at_most(0.5);
  op.uniform_region("ordinary", x, -2, 2);
  op.admit(x, {HUGE_VAL, NAN});
  op.cases = 800;
  const auto narrowing = [=](bool truncates) {
    return Kernel{[=](const Arguments& arguments) {
      std::vector<double> values(arguments.get<float>(x), arguments.get<float>(x) + arguments.count());
      for (double& value : values) {
        if (truncates && std::abs(value) < 2)
          value -= std::fmod(value, ulp_of(element, value)) * (1 - 0x1p-9);
      }
      store_elements(element, values, arguments.get<void>(y));
      return 0;
    }};
  };
  catalog.add("good", op, narrowing(false));
  catalog.add("truncating", op, narrowing(true));
}

template <class Product, class Factor>
void multiply(std::size_t n, const std::int32_t* a, const std::uint16_t* b, const std::int8_t* c,
              std::int64_t* product) {
  for (std::size_t i = 0; i < n; ++i)
    product[i] = static_cast<std::int64_t>(static_cast<Product>(a[i]) * static_cast<Factor>(b[i]) * c[i]);
}

// The products pass 2^53, where a double no longer tells neighbours apart.
void add_integers(Catalog& catalog) {
  Operation op("array.product", Format::i64);
  const ArrayId a = op.input("a", {}, Element::i32);
  const ArrayId b = op.input("b", {}, Element::u16);
  const ArrayId c = op.input("c", {}, Element::i8);
  const ArrayId product = op.output("product");
  set_reference<Cancellation::harmless>(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[product][0] = Real(in[a][0]) * in[b][0] * in[c][0];
  });
  op.uniform_region("any a", a, -0x1p31, 0x1p31);
  op.regions.push_back({.name = "large",
                        .generate =
                            [=](Random& random, Draft in) {
                              in[a][0] = random.sign() * random.uniform(0x1p30, 0x1p31);
                              in[b][0] = random.uniform(0x1p14, 0x1p16);
                              in[c][0] = random.sign() * random.uniform(64, 128);
                            },
                        .contains = [](Item) { return true; }});
  op.cases = 800;
  catalog.add("good", op, make_kernel(multiply<std::int64_t, std::uint16_t>));
  catalog.add("in-double", op, make_kernel(multiply<double, std::uint16_t>));
  catalog.add("sign-extending", op, make_kernel(multiply<std::int64_t, std::int16_t>));
}

template <bool (*IsNudged)(std::size_t i, std::size_t n, const float* x)>
void halve_and_negate(std::size_t n, const float* x, float* half, float* negative) {
  for (std::size_t i = 0; i < n; ++i) {
    half[i] = IsNudged(i, n, x) ? std::nextafter(x[i] / 2, 9.0F) : x[i] / 2;
    negative[i] = -x[i];
  }
}

bool in_lane_2(std::size_t i, std::size_t, const float*) { return i % 4 == 2; }
bool in_long_calls(std::size_t, std::size_t n, const float*) { return n > 20; }
bool beside_a_larger(std::size_t i, std::size_t n, const float* x) { return x[(i + 1) % n] > x[i]; }

// Each kernel is within the budget, and only its promise of invariance is broken.
void add_pair(Catalog& catalog) {
  Operation op("array.pair", Format::f32);
  const ArrayId x = op.input("x");
  const ArrayId half = op.output("half");
  const ArrayId negative = op.output("negative");
  set_screened_reference<Cancellation::harmless>(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[half][0] = in[x][0] / 2;
    out[negative][0] = -in[x][0];
  });
  op.uniform_region("ordinary", x, 1, 2);
  op.cases = 800;
  add(catalog, "good-by-lane", op, make_kernel(halve_and_negate<in_lane_2>), {});
  add(catalog, "by-lane", op, make_kernel(halve_and_negate<in_lane_2>), {.invariant = true});
  add(catalog, "by-size", op, make_kernel(halve_and_negate<in_long_calls>), {.invariant = true});
  add(catalog, "by-neighbour", op, make_kernel(halve_and_negate<beside_a_larger>), {.invariant = true});
}

}  // namespace

void add_arrays(Catalog& catalog) {
  add_shift(catalog);
  add_update(catalog);
  add_sums(catalog);
  for (const Format format : {Format::f16, Format::bf16, Format::e4m3, Format::e5m2})
    add_narrowing(catalog, format);
  add_integers(catalog);
  add_pair(catalog);
}

}  // namespace ulpgate::toys
