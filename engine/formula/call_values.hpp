// A formula's values on one of the engine's calls. The judge numbers them result by result, and the formula
// output by output.
#pragma once

#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::derived {

class CallValues {
 public:
  struct Place {
    std::size_t result = 0;
    std::size_t part = 0;
    std::size_t offset = 0;
  };
  /// Every value of one of Formula::components() moves by this part of itself.
  struct Move {
    std::size_t component = 0;
    double share = 0;
  };
  using Visitor = std::function<void(std::size_t value, Place, const formula::Value&)>;

  /// Refers to the signature and the call.
  CallValues(const Signature& signature, const Call& call, const formula::Rounding& rounding,
             std::optional<Move> move = {});

  Place place_of(std::size_t value) const;
  formula::Value at(Place place, int level);
  /// At the first level that can tell it.
  formula::Value known_at(Place place);
  /// The first `count` values, at the fast level.
  void for_each(std::size_t count, const Visitor& visit);

  /// See formula::Evaluation.
  formula::Value chosen_at(Place place, std::size_t stage, double got, bool is_one_of_several) {
    return evaluation_for(place).chosen_at(signature_.output_places[place.part], offset_of(place), stage, got,
                                           is_one_of_several);
  }
  std::optional<std::size_t> choose_again(Place place) { return evaluation_for(place).choose_again(); }

  std::optional<PlainErrors> plain_errors(Place place);
  double plain_work() const { return earlier_work_ + (evaluation_ ? evaluation_->plain_work() : 0); }

 private:
  /// One output's values in a result.
  struct Part {
    std::size_t size = 0;
    std::span<const std::size_t> sample;

    std::size_t judged() const { return sample.empty() ? size : sample.size(); }
  };

  void start(std::vector<std::span<const double>> inputs, const std::vector<std::size_t>& sizes);
  formula::Evaluation& evaluation_for(Place place);
  std::size_t offset_of(Place place) const;
  void visit_part(std::size_t part, std::size_t start, std::size_t first_result, std::size_t end_result,
                  const Visitor& visit);

  const Signature& signature_;
  const Call& call_;
  formula::Rounding rounding_;
  std::optional<Move> move_;
  std::vector<Part> parts_;
  std::size_t result_size_ = 0;
  std::vector<double> moves_;
  std::optional<formula::Evaluation> evaluation_;
  std::size_t evaluated_item_ = 0;
  double earlier_work_ = 0;
  std::vector<std::size_t> offsets_;
  std::vector<formula::Value> values_;
};

}  // namespace ulpgate::derived
