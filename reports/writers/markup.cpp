// Builds pages in pugixml, with all text made printable first.
#include <ulpgate/reports/writers/markup.hpp>

#include <sstream>

#include <ulpgate/reports/record/text.hpp>

#include "page_style.hpp"

namespace ulpgate {

Tag Tag::add(const char* name, Attributes attributes) const {
  pugi::xml_node child = pugi::xml_node(node_).append_child(name);
  for (const auto& [key, value] : attributes) child.append_attribute(key) = printable(value).c_str();
  return Tag(child);
}

Tag Tag::add_text(const char* name, const std::string& content, Attributes attributes) const {
  return add(name, attributes).text(content);
}

Tag Tag::text(const std::string& content) const {
  pugi::xml_node(node_).append_child(pugi::node_pcdata).set_value(printable(content).c_str());
  return *this;
}

Tag Tag::add_table(const std::vector<std::string>& headings, const std::string& style) const {
  const Tag table = add("div", {{"class", "scroll"}}).add("table", {{"class", style}});
  const Tag row = table.add("thead").add("tr");
  for (const std::string& heading : headings) row.add_text("th", heading);
  return table.add("tbody");
}

Page::Page(const std::string& title) {
  const Tag html = Tag(document_).add("html", {{"lang", "en"}});
  const Tag head = html.add("head");
  head.add("meta", {{"charset", "utf-8"}});
  head.add("meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}});
  head.add_text("title", title);
  head.add_text("style", page_style);
  html.add("body");
}

std::string Page::text() const {
  std::ostringstream text;
  text << "<!DOCTYPE html>\n";
  document_.save(text, "",
                 pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return text.str();
}

}  // namespace ulpgate
