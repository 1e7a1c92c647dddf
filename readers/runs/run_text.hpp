// The labelled lines of a program's output, for the readers of finished runs.
#pragma once

#include <ulpgate/readers/printed.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {

/// What follows a label, to the end of its line. Each member throws InputError if what it seeks is not there.
class Labelled {
 public:
  Labelled(const std::string& file, Line line) : file_(&file), line_(line) {}

  std::string_view text() const { return line_.text; }
  bool has(std::string_view part) const { return text().find(part) != std::string_view::npos; }
  /// What follows a later label on the same line.
  Labelled after(std::string_view label) const;
  /// Split at blanks, commas and brackets.
  std::vector<std::string> words() const;
  /// All of the numbers that it begins with.
  std::vector<Printed> numbers() const;
  /// It must begin with just this many.
  std::vector<Printed> numbers(std::size_t count) const;
  Printed number() const;
  std::size_t count() const;
  /// The first word, which must be a number, an infinity or NaN.
  std::string lnl() const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const std::string* file_;
  Line line_;
};

/// A program's output, as lines that begin with labels. Indentation and bullets do not count.
/// It remembers which lines it has handed out, so that a reader can refuse a model that it has not read
/// whole.
class RunText {
 public:
  using Labels = std::initializer_list<std::string_view>;

  explicit RunText(const TextFile& file);

  /// Cut before each line with this label. What comes before the first is left out.
  std::vector<RunText> parts(std::string_view label) const;

  std::vector<Labelled> all(std::string_view label) const;
  bool has(std::string_view label) const;
  /// The last one, since a resumed run appends to its log. Throws InputError if there is none.
  Labelled field(std::string_view label) const;
  /// The line after the first with this label.
  Labelled line_after(std::string_view label) const;
  /// The number after each label, which is `before`, one of `names`, and `after`.
  std::vector<Printed> numbers(std::string_view before, Labels names, std::string_view after) const;

  /// From the last line with the label `first` to a heading or a line with the label `end`. Throws InputError
  /// on a line that was not read, unless it has a `harmless` label or is a row of numbers.
  void require_section_read(std::string_view first, std::string_view end, Labels harmless) const;
  /// The same, as far as the next blank line.
  void require_paragraph_read(std::string_view first, Labels harmless) const;

  /// The file's own path with the last `part` of its name replaced, or nothing if it has no such part.
  std::vector<std::string> renamed(std::string_view part, std::string_view replacement) const;
  /// The file in this one's folder that has the last part of `path` as its name.
  std::string beside(std::string_view path) const;

  [[noreturn]] void fail(const std::string& cause) const;
  /// Such as "protein" or "partitioned".
  [[noreturn]] void refuse_kind(const std::string& kind) const;

 private:
  RunText(const TextFile& file, std::vector<Line> lines)
      : file_(file), lines_(std::move(lines)), was_read_(lines_.size()) {}

  [[noreturn]] void fail_without(std::string_view label) const;
  std::size_t last_place(std::string_view label) const;
  Labelled read(std::size_t place) const;
  void require_read(std::size_t place, Labels harmless) const;

  const TextFile& file_;
  std::vector<Line> lines_;
  mutable std::vector<bool> was_read_;
};

}  // namespace ulpgate::phylo
