// The choices that a law's property makes. Each shrinks towards the first or the smallest.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <ulpgate/properties/common/testing/subjects.hpp>
#include <ulpgate/properties/common/values.hpp>

namespace ulpgate::subjects {

inline const Backend& any_backend() {
  return *backends()[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, backends().size()))];
}
inline std::size_t any_count(std::size_t least = 1, std::size_t limit = 40) {
  return *rc::gen::resize(100, rc::gen::inRange(least, limit));
}
inline std::uint32_t any_variant() {
  return *rc::gen::resize(100, rc::gen::inRange<std::uint32_t>(0, 1'000'000));
}
inline Format any_format() { return *rc::gen::element(Format::f64, Format::f32); }

inline std::string key_of(const std::string& operation, Format format) {
  return operation + "/" + std::string(name_of(format));
}

}  // namespace ulpgate::subjects
