// Packs codes into words, and adds the regions of every code and of extreme scales. A packed array is taken
// to be a little-endian stream of its widest code.
#include <ulpgate/engine/formula/codes.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

// The other factors and a sum need these, beside the room that every value leaves.
constexpr int octaves_of_room = 48;

int bits_of_a_word(const Range& range) { return 8 * static_cast<int>(size_of(range.element)); }

// 0 where all bits are drawn alike.
int bits_of_a_field(const Range& range) {
  if (range.is_one_code) return bits_of_a_word(range);
  return range.code && range.code->bits() % 8 == 0 ? range.code->bits() : 0;
}

std::uint64_t low_bits(std::uint64_t word, int count) {
  return count < 64 ? word & ((std::uint64_t{1} << count) - 1) : word;
}

std::uint64_t bits_of(double word) {
  return word < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(word))
                  : static_cast<std::uint64_t>(word);
}

// A code that `require` refuses loses its sign first.
double word_of(const Range& range, std::uint64_t bits) {
  const int unused = 64 - bits_of_a_word(range);
  const double word = type_of(range.element).lowest < 0
                          ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                          : static_cast<double>(low_bits(bits, bits_of_a_word(range)));
  if (range.holds(word) || !range.is_one_code) return range.nearest_to(word);
  const auto size =
      static_cast<double>(low_bits(bits, range.code->exponent_bits + range.code->fraction_bits));
  return range.nearest_to(size);
}

template <class CodeAt>
void pack(const Range& range, std::span<double> words, CodeAt code_at) {
  const int field = bits_of_a_field(range);
  const int width = bits_of_a_word(range);
  std::uint64_t code = 0;
  std::size_t codes = 0;
  int left = 0;
  for (double& word : words) {
    std::uint64_t bits = 0;
    for (int filled = 0, step = std::min(field, width); filled < width; filled += step, left -= step) {
      if (left == 0) {
        code = code_at(codes++);
        left = field;
      }
      bits |= low_bits(code >> (field - left), step) << filled;
    }
    word = word_of(range, bits);
  }
}

bool is_swept(const Range& range, const formula::Also& also, double value) {
  if (!std::isfinite(value)) return range.takes_every_code || also.admits(value);
  return value == 0 || (range.takes_least_scale && value == range.code->value(0)) ||
         (std::abs(value) >= range.decoded.smallest && std::abs(value) <= range.decoded.largest);
}

void fill_with_every_code(const Range& range, const formula::Also& also, Random& random,
                          std::span<double> words) {
  if (bits_of_a_field(range) == 0) {
    for (double& word : words) word = any_word(range, random.bits());
    return;
  }
  // Each NaN spoils all sums that it is in.
  const double share_not_finite = range.takes_every_code ? 1 : random.pick({0.0, 0.05, 1.0});
  pack(range, words, [&](std::size_t) {
    while (true) {
      const std::uint64_t code = low_bits(random.bits(), range.code->bits());
      const double value = range.code->value(code);
      if (is_swept(range, also, value) && (std::isfinite(value) || random.chance(share_not_finite)))
        return code;
    }
  });
}

// Near each other, or spread over the way there.
void fill_with_scales_near(const Range& range, double centre, Random& random, std::span<double> words) {
  const double spread = random.pick({0.0, 0.02, 0.2, 2.0}) * centre;
  pack(range, words, [&](std::size_t) {
    return range.code->near(random.sign() * std::exp2(centre - random.uniform(0, 1) * spread));
  });
}

// The floor hides the least scales unless another factor is as large as they are small.
void make_up_for(double octaves, const Range& range, Random& random, std::span<double> values) {
  if (range.code) {
    fill_with_scales_near(range, -octaves, random, values);
    return;
  }
  constexpr double share_made_up = 0.75;
  for (double& value : values) value = range.fit(value * std::exp2(-share_made_up * octaves), random);
}

void add_code_regions_in(const SharedDomain& domain, Scope scope, Operation& operation) {
  const Signature& signature = domain->signature;
  std::vector<std::size_t> coded = signature.inputs_in(scope);
  std::erase_if(coded, [&](std::size_t i) { return !signature.declared(i).code; });
  if (coded.empty()) return;
  const auto add = [&](const char* name, bool evaluates, auto fill) {
    operation.regions.push_back(
        {.name = region_prefix(signature, scope) + name,
         .generate =
             [=, realistic = operation.first_region(scope)->generate](Random& random, Draft item) {
               realistic(random, item);
               fill(domain->ranges(item.call()), random, item);
               domain->repair(item, scope);
             },
         .contains = [](Item) { return true; },
         .scope = scope,
         .optional = true,
         .evaluates = evaluates});
  };
  // One input at a time too, since a scale of any size would hide the faults in most other blocks.
  add("every code", false, [domain, coded](const std::vector<Range>& ranges, Random& random, Draft item) {
    const std::size_t chosen = coded[random.below(coded.size())];
    for (const std::size_t i : coded) {
      if (i == chosen || random.chance(0.3))
        fill_with_every_code(ranges[i], domain->signature.declared(i).also, random, item[ArrayId{i}]);
    }
  });
  const double room = std::ilogb(domain->room().largest) - octaves_of_room;
  std::erase_if(coded, [&](std::size_t i) { return signature.declared(i).code->exponent_bits < 8; });
  if (coded.empty() || room <= 0) return;
  std::vector<std::size_t> extreme = signature.inputs_in(scope);
  std::erase_if(extreme, [&](std::size_t i) {
    const formula::Array& array = signature.declared(i);
    return !array.also.extreme || (array.code ? array.code->exponent_bits < 8 : array.integer);
  });
  add("extreme scales", true,
      [coded, extreme, room](const std::vector<Range>& ranges, Random& random, Draft item) {
        const std::size_t i = coded[random.below(coded.size())];
        const double most = std::ilogb(ranges[i].code->largest());
        const double reach = ranges[i].decoded.smallest == 0 ? most : std::min(most, room);
        const double centre = random.sign() * (random.chance(0.4) ? reach : random.uniform(0.25, 1) * reach);
        fill_with_scales_near(ranges[i], centre, random, item[ArrayId{i}]);
        if (extreme.empty() || centre > 0 || random.chance(0.5)) return;
        if (const std::size_t other = extreme[random.below(extreme.size())]; other != i)
          make_up_for(centre, ranges[other], random, item[ArrayId{other}]);
      });
}

}  // namespace

double any_word(const Range& range, std::uint64_t bits) {
  const double share = static_cast<double>(bits >> 11U) * 0x1p-53;
  return range.nearest_to(std::floor(range.lower + share * (range.upper - range.lower + 1)));
}

double codes_in_a_word(const Range& range) {
  return bits_of_a_field(range) == 0 ? 1
                                     : static_cast<double>(bits_of_a_word(range)) / bits_of_a_field(range);
}

void encode(const Range& range, std::span<const double> numbers, Random& random, std::span<double> words) {
  if (bits_of_a_field(range) > 0)
    return pack(range, words, [&](std::size_t i) { return range.code->near(numbers[i]); });
  const std::uint64_t salt = random.bits();
  std::ranges::transform(numbers, words.begin(), [&](double number) {
    return number == 0 && range.holds(0) ? 0
                                         : any_word(range, mix(salt, std::bit_cast<std::uint64_t>(number)));
  });
}

bool has_swept_codes(const Range& range, const formula::Also& also, std::span<const double> words) {
  const int field = bits_of_a_field(range);
  const int width = bits_of_a_word(range);
  std::uint64_t code = 0;
  int filled = 0;
  for (std::size_t i = 0; i < words.size() && field > 0; ++i) {
    for (int used = 0, step = std::min(field, width); used < width; used += step) {
      code |= low_bits(bits_of(words[i]) >> used, step) << filled;
      if ((filled += step) < field) continue;
      if (!is_swept(range, also, range.code->value(code))) return false;
      code = filled = 0;
    }
  }
  return true;
}

void take_as_word(Element element, double budget, formula::Value& value) {
  if (value.radius != 0 || !std::isfinite(value.high) || value.high != std::trunc(value.high)) return;
  const long double words = std::ldexp(1.0L, 8 * static_cast<int>(size_of(element)));
  const long double lowest = type_of(element).lowest;
  // Each step is exact, since a long double has 64 bits.
  const auto wrapped = [&](long double whole) {
    const long double rest = std::abs(whole) < words ? whole : std::fmod(whole, words);
    return rest < lowest ? rest + words : rest >= lowest + words ? rest - words : rest;
  };
  const long double high = wrapped(value.high);
  const long double low = wrapped(value.low);
  const long double word = wrapped(lowest < 0 ? high + low : high - words + low);
  value.high = static_cast<double>(word);
  value.low = static_cast<double>(word - value.high);
  if (!value.is_tied) value.bound = 0;
  // Past one end of the type lies the other.
  const long double reach = std::floor(budget * value.bound);
  if (word - lowest < reach || word - lowest >= words - reach) value.bound = HUGE_VAL;
}

void add_code_regions(const SharedDomain& domain, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) add_code_regions_in(domain, scope, operation);
}

}  // namespace ulpgate::derived
