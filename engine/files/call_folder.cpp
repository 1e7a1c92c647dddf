// Finds folders of inputs, tells their format and sizes, and splits long calls.
#include <ulpgate/engine/files/call_folder.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/files/describe.hpp>
#include <ulpgate/engine/files/npy.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

// Long maps are split so that threads share them, at a prime so that every call has a vector tail.
constexpr std::size_t most_items_of_a_map = 4099;

std::set<fs::path> folders_with_inputs(const std::vector<const Operation*>& formats, const fs::path& top) {
  if (!fs::is_directory(top)) throw InputError(top, "is not a folder");
  std::set<fs::path> folders;
  for (const fs::path& file : files_below(top)) {
    // It may stand for a folder of inputs, which must not drop out unseen.
    if (std::error_code error; !fs::exists(file, error))
      throw InputError(file, error ? error.message() : "is a link that leads nowhere");
    // An output counts too, so that a folder that lacks its inputs is named when it is read.
    for (const ArraySpec& array : formats[0]->arrays) {
      if (file.filename() == file_of("", array)) folders.insert(file.parent_path());
    }
  }
  if (folders.empty()) {
    throw InputError(top,
                     fmt::format("neither it nor a folder in it has {}.npy", formats[0]->arrays[0].name));
  }
  return folders;
}

// The format whose types the most files have. Reading then names any file that differs.
std::vector<std::size_t> likeliest_formats(const std::vector<const Operation*>& formats,
                                           const fs::path& folder) {
  std::vector<std::ptrdiff_t> votes;
  votes.reserve(formats.size());
  for (const Operation* operation : formats) {
    votes.push_back(
        formats.size() == 1 ? 0 : std::ranges::count_if(operation->arrays_of(Role::input), [&](ArrayId id) {
          const fs::path file = file_of(folder, (*operation)[id]);
          return fs::exists(file) &&
                 read_npy_type(file, (*operation)[id].element) == numpy_type((*operation)[id].element);
        }));
  }
  // Inputs that all have types of their own fit every format.
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (votes[i] == std::ranges::max(votes)) places.push_back(i);
  }
  return places;
}

void split_into(const Operation& operation, const Call& call, std::vector<Call>& calls) {
  if (!operation.splits_items()) {
    if (operation.configured(Item(call, 0))) calls.push_back(call);
    return;
  }
  const std::size_t first_part = calls.size();
  const bool can_split = operation.has_item_results();
  const auto item_values =
      static_cast<std::size_t>(values_in(operation, call.sizes)) / std::max<std::size_t>(call.count(), 1);
  const std::size_t fitting =
      static_cast<std::size_t>(most_distinct_values) / std::max<std::size_t>(item_values, 1);
  const std::size_t most_items =
      can_split ? std::clamp<std::size_t>(2 * fitting, 1, most_items_of_a_map) : call.count();
  std::vector<std::size_t> items;
  for (std::size_t item = 0; item < call.count(); ++item) {
    if (operation.configured(Item(call, item))) items.push_back(item);
    if (items.empty() || (items.size() < most_items && item + 1 < call.count())) continue;
    calls.push_back(select_items(operation, call, items));
    items.clear();
  }
  // Where only some counts are valid, the call stays whole.
  if (std::ranges::all_of(std::span(calls).subspan(first_part),
                          [&](const Call& part) { return sizes_are_valid(operation, part.sizes); }))
    return;
  calls.resize(first_part);
  calls.push_back(call);
}

// Each size is read off the first axis that is just that size. One that no axis gives is then found by trial.
Sizes sizes_from_shapes(const Operation& operation, const std::vector<std::pair<ArrayId, NpyArray>>& arrays,
                        const fs::path& folder) {
  std::vector<std::optional<std::size_t>> known(operation.sizes.size());
  for (const auto& [id, array] : arrays) {
    const std::vector<std::string> axes = axes_of(operation, operation[id]);
    for (std::size_t size = 0; size < known.size(); ++size) {
      const std::size_t axis = index_of(axes, operation.sizes[size].name);
      if (!known[size] && axis < axes.size()) known[size] = axis < array.shape.size() ? array.shape[axis] : 1;
    }
  }
  Sizes sizes;
  for (const auto& size : known) sizes.push_back(size.value_or(0));
  const auto shapes_fit = [&] {
    return std::ranges::all_of(
        arrays, [&](const auto& one) { return operation[one.first].extents(sizes) == one.second.shape; });
  };
  std::size_t longest = 0;
  for (const auto& [id, array] : arrays) longest = std::max(longest, array.values.size());
  for (std::size_t size = 0; size < known.size(); ++size) {
    if (known[size]) continue;
    while (!shapes_fit()) {
      if (++sizes[size] > longest + 1)
        throw InputError(folder, "the arrays' shapes do not tell the size " + operation.sizes[size].name);
    }
  }
  return sizes;
}

}  // namespace

fs::path file_of(const fs::path& folder, const ArraySpec& array) { return folder / (array.name + ".npy"); }

void write_inputs(const Operation& operation, const Call& given, const fs::path& folder) {
  const Call call = written_out(operation, given);
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& array = operation[id];
    write_file(file_of(folder, array), format_npy(array.element, array.extents(call.sizes), call[id],
                                                  call.column(id).remainders, array.is_complex));
  }
}

Call read_arrays(const Operation& operation, Role role, const fs::path& folder,
                 const std::optional<Sizes>& given_sizes) {
  std::vector<std::pair<ArrayId, NpyArray>> arrays;
  for (const ArrayId id : operation.arrays_of(role)) {
    const ArraySpec& spec = operation[id];
    const fs::path file = file_of(folder, spec);
    const NpyArray& array = arrays.emplace_back(id, read_npy(file, spec.element)).second;
    if (array.type != numpy_type(spec.element)) {
      throw InputError(file, fmt::format("has the type {}, and {} needs {}", array.type, operation.key(),
                                         numpy_type(spec.element)));
    }
  }
  const Sizes sizes = given_sizes ? *given_sizes : sizes_from_shapes(operation, arrays, folder);
  for (const auto& [id, array] : arrays) {
    const std::vector<std::size_t> shape = operation[id].extents(sizes);
    if (array.shape == shape || (shape.empty() && array.values.size() == 1)) continue;
    throw InputError(
        file_of(folder, operation[id]),
        fmt::format(
            "has the shape {}, and {} is needed{}", shape_text(array.shape), shape_text(shape),
            !shape.empty() && shape.back() == 2 ? "; a complex type counts as a last extent of 2" : ""));
  }
  Call call = blank_call(operation, sizes, role);
  for (auto& [id, array] : arrays) {
    call[id] = std::move(array.values);
    Column& column = call.column(id);
    column.remainders = std::move(array.remainders);
    // The nearest double of an integer may lie past the type's end, where no input may be.
    for (std::size_t i = 0; role == Role::input && i < column.remainders.size(); ++i)
      column.set_exact(operation[id].element, i, column.exact(i));
  }
  return call;
}

std::vector<std::vector<Call>> read_user_inputs(const std::vector<const Operation*>& formats,
                                                const fs::path& folder) {
  std::vector<std::vector<Call>> calls(formats.size());
  for (const fs::path& one : folders_with_inputs(formats, folder)) {
    for (const std::size_t format : likeliest_formats(formats, one)) {
      const Call call = read_arrays(*formats[format], Role::input, one);
      require_domain(*formats[format], call, one);
      split_into(*formats[format], call, calls[format]);
    }
  }
  return calls;
}

}  // namespace ulpgate
