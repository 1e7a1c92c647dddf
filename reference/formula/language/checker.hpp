// Turns statements into a Program, resolving names and checking shapes and types.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/language/complex_functions.hpp>
#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/formula/language/syntax.hpp>

namespace ulpgate::formula {

class Checker {
 public:
  explicit Checker(Program& program) : program_(program) {}
  void check(const std::vector<Statement>& statements);

 private:
  struct Symbol {
    /// `defined` with no target is an output that has no definition yet.
    Op op = Op::size;
    int target = -1;
    std::vector<int> extents;
    /// Its place among the arrays, if it has one.
    int array = -1;
    Span span;
    bool read = false;
    bool is_complex = false;
    /// For a complex one that is defined, whose `target` is its real part.
    int imaginary = -1;
    bool signs_its_zeros = false;
    bool is_transposed = false;
  };
  struct Range {
    const Expression* name = nullptr;
    int first = 0;
    int end = 0;
  };

  // declarations.cpp
  void declare(const Statement& statement);
  void declare_sizes(const Expression& extent);
  void declare_free_names(const std::vector<Statement>& statements);
  void declare_unread_outputs(const std::vector<Statement>& statements);
  int add_array(const Expression& name, Role role, const std::vector<int>& extents);
  void add_symbol(const Expression& name, Symbol symbol);
  Array& input_named(const Expression& name);
  void admit(const Statement& statement);
  void set_typical(const Statement& statement);
  void set(const Statement& statement);

  // statements.cpp
  void define(const Expression& left, const Expression& right);
  Loops written_loops(const Expression& left, const Symbol* declared);
  void require(const Expression& condition);
  void add_requirement(const Loops& loops, int condition);
  /// The extents of the first array that `expression` names without indices.
  std::vector<int> bare_extents(const Expression& expression) const;
  Loops loops_over(const std::vector<int>& extents);
  int bind(const Expression& name);
  Range range(const Expression& expression);
  std::string spelling(const std::vector<int>& extents) const;

  // structures.cpp
  void require_structure(const Expression& call);

  // expressions.cpp
  int any(const Expression& expression);
  int number(const Expression& expression);
  int integer(const Expression& expression);
  /// For an operation on bits, which also takes what has been rounded to a whole number.
  int whole(const Expression& expression);
  int condition(const Expression& expression);
  int named(const Expression& expression);
  int element(const Expression& expression, Symbol& symbol);
  int infix(const Expression& expression);
  int chain(const Expression& expression);
  [[noreturn]] void fail_unknown(const Expression& name) const;

  // calls.cpp
  int call(const Expression& expression);
  int call_of_numbers(const Expression& expression);
  int reduction(const Expression& expression, std::size_t first_range);
  int reduction_of_arrays(const Expression& expression);
  int power(int base, int exponent, Span span);
  int call_on_integers(Function function, const Expression& expression);
  int stored_in_type(const Expression& expression);
  int rank(const Expression& expression);

  // complex.cpp
  /// Returns false unless the type is a complex one.
  bool declare_complex(const Expression& name, const std::string& type);
  void make_complex(int array, Span span);
  void list_components();
  int define_complex(const Expression& left, const Expression& right, Symbol& symbol);
  bool is_complex(const Expression& expression) const;
  /// For what makes a real number or a condition of complex ones, and otherwise nothing.
  std::optional<int> real_of_complex(const Expression& expression);
  Parts parts(const Expression& expression);
  Parts complex_element(const Expression& expression);
  Parts complex_call(const Expression& expression);
  Parts complex_power(Parts base, const Expression& exponent, Span span);
  Parts complex_reduction(const Expression& expression, std::size_t first_range);
  Parts transform(const Expression& expression);
  int sum_by_addends(int first, int end, int index, int term, Span span);
  void count_arguments(const Expression& call, std::size_t wanted) const;
  NodeMaker maker_for(Span span);

  // nodes.cpp
  int add(Op op, std::vector<int> operands, Span span, int target = 0, Function function = {});
  int literal(const std::string& text, Span span);
  void infer(Node& node) const;
  /// Powers and large literals are real numbers, unless an integer is wanted of them. Returns whether the
  /// node is an integer now.
  bool make_integer(int node);
  std::optional<double> constant(int node) const;
  /// The condition for which a 1 or a 0 stands, or else the node itself.
  int condition_in(int node) const;
  /// A copy with the intermediates folded in, so that a requirement means the same with and without them.
  /// `arguments` has the node to put for each index.
  int folded(int place, const std::map<int, int>& arguments);
  /// Whether it comes to each value of its array, as the bare name would.
  bool is_each_value(const Node& element) const;

  [[noreturn]] void fail(Span span, const std::string& cause) const { program_.source.fail(span, cause); }

  Program& program_;
  std::map<std::string, Symbol> symbols_;
  /// The named indices that are in scope.
  std::vector<std::pair<std::string, int>> scope_;
  /// The loops that an array's bare name follows, and the elements that such names have stood for.
  Loops bare_;
  std::vector<int> bare_items_;
  /// The extent `n`, if the formula declares nothing.
  std::optional<int> items_;
  bool in_requirement_ = false;
  /// Saves looking through every expression of a formula that cannot have any complex one.
  bool may_be_complex_ = program_.source.text.find("complex") != std::string::npos ||
                         program_.source.text.find("fft") != std::string::npos;
  /// The inputs that some decoder reads, and where `also` names a value that only a code can give an integer.
  InputSet decoded_;
  std::vector<std::pair<int, Span>> wanting_codes_;
};

/// Fails unless the array can have the structure that the call names.
void check_structure(const Source& source, const Expression& call, const Array& array);
/// Says that the sizes of an array's last axes do not count independent items.
void join_last_axes(Program& program, std::size_t array, std::size_t count);
/// A pass that says so of each matrix of which a structure is required.
void join_matrices(Program& program);

/// A column-major array's axes, or its indices, from the order of the text to that of memory.
inline std::vector<int> in_memory_order(std::vector<int> axes, bool is_transposed) {
  if (is_transposed) std::swap(axes[axes.size() - 2], axes.back());
  return axes;
}
inline Loops in_memory_order(const Loops& loops, bool is_transposed) {
  return {in_memory_order(loops.indices, is_transposed), in_memory_order(loops.extents, is_transposed)};
}

/// Whether it is a call such as `sum(x * y)`, with no range.
bool reduces_whole_arrays(const Expression& expression);

inline bool is_rank_name(const std::string& name) {
  return name == "argmax" || name == "argmin" || name == "kth" || name == "argkth";
}

inline bool is_constant_name(const std::string& name) {
  return name == "pi" || name == "inf" || name == "nan";
}

}  // namespace ulpgate::formula
