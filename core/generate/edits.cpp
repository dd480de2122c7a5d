#include "core/generate/edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"

namespace evokernel {
namespace {

using Lines = std::vector<std::string>;

bool is_marker(std::string_view line, char symbol, std::string_view word) {
    line = trim(line);
    const auto length = std::min(line.find_first_not_of(symbol), line.size());
    return length >= 4 && trim(line.substr(length)) == word;
}

template <class Projection>
std::vector<std::ptrdiff_t> places_of(const Lines& search, const Lines& lines, Projection compared) {
    std::vector<std::ptrdiff_t> places;
    for (std::ptrdiff_t at = 0; at + std::ssize(search) <= std::ssize(lines); ++at) {
        const std::ranges::subrange window(lines.begin() + at, lines.begin() + at + std::ssize(search));
        if (std::ranges::equal(window, search, {}, compared, compared)) places.push_back(at);
    }
    return places;
}

/// Returns how many places the search fits. The edit is made only if that is one.
std::size_t apply(const Edit& edit, std::string& source) {
    const auto views = split(source, '\n');
    Lines lines(views.begin(), views.end());
    auto places = places_of(edit.search, lines, std::identity{});
    if (places.empty()) places = places_of(edit.search, lines, trim);
    if (places.size() == 1) {
        const auto at = lines.begin() + places.front();
        lines.insert(lines.erase(at, at + std::ssize(edit.search)), edit.replacement.begin(),
                     edit.replacement.end());
        source = join(lines, "\n") + "\n";
    }
    if (!places.empty()) return places.size();

    const auto part = join(edit.search, "\n");  // it may be less than a whole line
    const auto at = source.find(part);
    if (at == std::string::npos || source.rfind(part) != at) return at == std::string::npos ? 0 : 2;
    source.replace(at, part.size(), join(edit.replacement, "\n"));
    return 1;
}

/// The longest path among `files` that `heading` has, or else the only one whose last part it has.
std::string* file_named(std::string_view heading, ProjectFiles& files) {
    std::pair<std::size_t, std::string*> longest{};
    std::vector<std::string*> by_name;
    for (auto& [path, text] : files) {
        if (contains(heading, path) && path.size() > longest.first) longest = {path.size(), &text};
        if (contains(heading, path.substr(path.rfind('/') + 1))) by_name.push_back(&text);
    }
    return longest.second == nullptr && by_name.size() == 1 ? by_name.front() : longest.second;
}

/// Prose may mention one file and edit another, so lines that are not in the named one are looked for in all.
std::size_t apply_to_source(const Edit& edit, Source& source) {
    auto files = source.project() != nullptr ? source.project()->files() : ProjectFiles();
    auto* named = file_named(edit.heading, files);
    if (const auto places = named == nullptr ? 0 : apply(edit, *named); places > 0) {
        source = source.with_files(files);
        return places;
    }
    auto text = source.text();
    const auto places = apply(edit, text);
    source = Source::from_text(std::move(text));
    return places;
}

bool could_name_file(std::string_view line) {
    return std::ranges::any_of(std::array{".cpp", ".cc", ".h", ".py", ".json", ".txt", ".in"},
                               [&](const char* ending) { return contains(line, ending); });
}

}  // namespace

std::vector<Edit> search_and_replace_edits(std::string_view reply) {
    std::vector<Edit> edits;
    Lines* filling = nullptr;
    std::string heading;
    for (const auto line : split(reply, '\n')) {
        if (is_marker(line, '<', "SEARCH")) {
            filling = &edits.emplace_back(Edit{.is_complete = false, .heading = heading}).search;
        } else if (filling != nullptr && is_marker(line, '=', "")) {
            filling = &edits.back().replacement;
        } else if (filling != nullptr && is_marker(line, '>', "REPLACE")) {
            edits.back().is_complete = true;
            filling = nullptr;
        } else if (filling != nullptr) {
            filling->emplace_back(line);
        } else if (could_name_file(line)) {
            heading = line;
        }
    }
    return edits;
}

std::vector<Edit> diff_edits(std::string_view diff) {
    std::vector<Edit> edits(1);
    std::string heading;
    for (const auto line : split(diff, '\n')) {
        if (line.starts_with("+++ ")) heading = line;
        if (line.starts_with("@@")) edits.push_back({.heading = heading});
        const auto is_start = [&](const char* heading) { return line.starts_with(heading); };
        if (std::ranges::any_of(std::array{"@@", "--- ", "+++ ", "diff ", "index ", "\\"}, is_start))
            continue;
        const auto text = line.substr(line.find_first_of("+- ") == 0 ? 1 : 0);
        if (!line.starts_with('+')) edits.back().search.emplace_back(text);
        if (!line.starts_with('-')) edits.back().replacement.emplace_back(text);
    }
    std::erase_if(edits, [](const Edit& edit) { return edit.search == edit.replacement; });
    return edits;
}

tl::expected<Source, std::string> apply_edits(Source source, const std::vector<Edit>& edits) {
    for (const auto& edit : edits) {
        const auto places = apply_to_source(edit, source);
        if (places == 1) continue;
        return tl::unexpected<std::string>(fmt::format(
            "edit {} does not apply: {}. It searched for:\n{}", &edit - edits.data() + 1,
            places == 0 ? "its lines are not in the file; copy them exactly, or send the whole file"
                        : "its lines are in the file more than once; include more of them",
            abridge(join(edit.search, "\n"), 600)));
    }
    return source;
}

}  // namespace evokernel
