// What a formula's statements say of its names before they are checked: enough to take `ensure` apart.
#pragma once

#include <map>
#include <set>

#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reference/formula/language/syntax.hpp>

namespace ulpgate::formula {

using Names = std::set<std::string>;

/// Refers to the source and the statements.
class Outline {
 public:
  struct Declared {
    const Expression* name = nullptr;
    Role role = Role::in;
    bool is_defined = false;
  };

  Outline(const Source& source, const std::vector<Statement>& statements);

  /// In the order of the text.
  const std::vector<Declared>& arrays() const { return arrays_; }
  const Declared* find(const std::string& name) const;
  bool is_intermediate(const std::string& name) const { return intermediates_.contains(name); }
  /// All names in it, and in the intermediates that it reads.
  Names reads(const Expression& expression) const;

  /// Gives each index that nothing binds the range of the axes that it stands on, unless one is written
  /// there, as in `x[i < n - 1]`. Returns the ranges, and leaves only the indices in the expression.
  std::vector<Expression> take_free_indices(Expression& expression) const;

 private:
  struct FreeIndex {
    Expression name;
    std::vector<Expression> extents;
    std::optional<Expression> written;
  };

  void add_free_indices(Expression& expression, Names bound, bool admits_more,
                        std::vector<FreeIndex>& found) const;
  std::vector<Expression> bare_extents(const Expression& expression) const;

  const Source& source_;
  std::vector<Declared> arrays_;
  std::map<std::string, std::vector<const Statement*>> intermediates_;
  std::map<std::string, std::vector<Expression>> extents_;
  Names sizes_;
};

}  // namespace ulpgate::formula
