// HTML and SVG elements, and the page that holds them.
#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <vector>

namespace ulpgate {

/// An HTML or SVG element. Text goes in through the XML library, so it can never become markup.
class Tag {
 public:
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  explicit Tag(pugi::xml_node node) : node_(node) {}

  Tag add(const char* name, Attributes attributes = {}) const;
  /// An element that holds only text.
  Tag add_text(const char* name, const std::string& content, Attributes attributes = {}) const;
  /// Appends text, and returns this element.
  Tag text(const std::string& content) const;
  /// A table in a box that scrolls sideways, with its heading row filled in.
  Tag add_table(const std::vector<std::string>& headings, const std::string& style = "") const;

 private:
  pugi::xml_node node_;
};

/// A self-contained HTML page with the reports' style.
class Page {
 public:
  explicit Page(const std::string& title);

  Tag body() const { return Tag(document_.child("html").child("body")); }
  std::string text() const;

 private:
  pugi::xml_document document_;
};

}  // namespace ulpgate
