#include "core/domain/parted_source.h"

#include <fmt/format.h>

#include <regex>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/domain/stamp.h"

namespace evokernel {
namespace {

constexpr std::string_view kScheduleLine = "//   ";
constexpr std::string_view kPartMarker = "//// PART ";
constexpr std::string_view kRunMarker = "//// RUN";
constexpr std::string_view kHelperMarker = "//// HELPER ";
constexpr std::string_view kBeforeHelpers = "#else  // READING_HELPERS";
constexpr std::string_view kAfterHelpers = "#endif  // READING_HELPERS";

std::vector<std::string> listed_words(std::string_view list) {
    if (trim(list).empty()) return {};
    return mapped(split(list, ','), [](std::string_view word) { return std::string(trim(word)); });
}

/// What stands before and after the first `separator`.
std::pair<std::string, std::vector<std::string>> name_and_list(std::string_view line,
                                                               std::string_view separator) {
    const auto at = std::min(line.find(separator), line.size());
    return {std::string(trim(line.substr(0, at))),
            listed_words(line.substr(std::min(at + separator.size(), line.size())))};
}

std::string given_line(const GivenTensor& given) {
    const auto start = fmt::format("// After {}, {} is", given.part, given.value);
    if (given.output) return fmt::format("{} out[{}].\n", start, *given.output);
    return fmt::format("{} {}[{}] with strides [{}] at workspace + {}.\n", start, name_of(given.dtype),
                       join(given.shape, ", "), join(given.strides, ", "), given.offset);
}

std::optional<GivenTensor> read_given(std::string_view line) {
    constexpr std::size_t kLongestLine = 1000;
    static const std::regex kForm(R"(// After (\w+), (\w+) is (?:out\[(\d{1,6})\]|)"
                                  R"((\w+)\[(.*)\] with strides \[(.*)\] at workspace \+ (\d{1,18}))\.)");
    std::cmatch found;
    if (!line.starts_with("// After ") || line.size() > kLongestLine ||
        !std::regex_match(line.data(), line.data() + line.size(), found, kForm))
        return std::nullopt;
    if (found[3].matched) return GivenTensor{found[1], found[2], std::stoul(found[3])};
    const auto names = enum_names(DType{});
    const auto* type = std::ranges::find(names, found[4].str());
    if (type == names.end()) return std::nullopt;
    return GivenTensor{found[1],
                       found[2],
                       std::nullopt,
                       static_cast<DType>(type - names.begin()),
                       listed_words(found[5].str()),
                       listed_words(found[6].str()),
                       std::stoll(found[7])};
}

std::vector<std::string_view> telling_lines(std::string_view text) {
    auto lines = mapped(split(text, '\n'), [](std::string_view line) {
        return line.substr(0, line.find_last_not_of(" \t\r") + 1);
    });
    std::erase(lines, "");
    return lines;
}

}  // namespace

std::optional<PartedSource> PartedSource::read(std::string_view text) {
    if (!text.starts_with(kGeneratedBanner)) return std::nullopt;
    PartedSource source;
    std::string* section = nullptr;
    for (auto line : split(text, '\n')) {
        line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
        if (line.starts_with(kPartMarker)) {
            auto [name, operators] = name_and_list(line.substr(kPartMarker.size()), ":");
            section = &source.parts.emplace_back(Part{std::move(name), std::move(operators)}).text;
        } else if (line.starts_with(kHelperMarker)) {
            auto [name, users] = name_and_list(line.substr(kHelperMarker.size()), ", for ");
            section = &source.helpers.emplace_back(Helper{std::move(name), std::move(users)}).text;
        } else if (line == kRunMarker) {
            section = &source.run;
        } else if (line == kBeforeHelpers || line == kAfterHelpers) {
            section = nullptr;
        } else if (auto given = section == &source.run ? read_given(line) : std::nullopt) {
            source.given.push_back(std::move(*given));
        } else if (section != nullptr) {
            *section += fmt::format("{}\n", line);
        } else if (Stamp::has_line(line)) {
            source.stamp += fmt::format("{}\n", line);
        } else if (line.starts_with(kScheduleLine)) {
            source.schedule += fmt::format("{}\n", line.substr(kScheduleLine.size()));
        }
    }
    const auto tidy = [](std::string& each) { each = fmt::format("{}\n", trim(each)); };
    for (auto& part : source.parts) tidy(part.text);
    for (auto& helper : source.helpers) tidy(helper.text);
    tidy(source.run);
    const auto again = source.text();
    const auto is_same = [](std::string_view ours, std::string_view theirs) {
        return ours == theirs ||
               (ours.starts_with(kSelfInclusion) && theirs.starts_with("#include \"kernel."));
    };
    if (!std::ranges::equal(telling_lines(again), telling_lines(text), is_same)) return std::nullopt;
    return source;
}

std::string PartedSource::text() const {
    auto text = fmt::format("{} Schedule:{}\n", kGeneratedBanner, trim(schedule).empty() ? " none." : "");
    for (const auto line : telling_lines(schedule)) text += fmt::format("{}{}\n", kScheduleLine, line);
    text += stamp;
    text +=
        fmt::format("#ifndef READING_HELPERS\n#define READING_HELPERS\n{}  // for the helpers, at its end\n",
                    kSelfInclusion);
    for (const auto& part : parts)
        text += fmt::format("\n{}{}{}{}\n\n{}\n", kPartMarker, part.name, part.operators.empty() ? "" : ": ",
                            join(part.operators, ", "), trim(part.text));
    text += fmt::format("\n{}\n", kRunMarker);
    for (const auto& each : given) text += given_line(each);
    text += fmt::format("\n{}\n\n{}\n", trim(run), kBeforeHelpers);
    for (const auto& helper : helpers)
        text +=
            fmt::format("\n{}{}{}{}\n{}\n", kHelperMarker, helper.name, helper.users.empty() ? "" : ", for ",
                        join(helper.users, ", "), trim(helper.text));
    return text + fmt::format("\n{}\n", kAfterHelpers);
}

std::vector<SourceSection> sections_of(std::string_view text) {
    using Kind = SourceSection::Kind;
    std::vector<SourceSection> sections;
    bool is_open = false;
    for (int number = 1; const auto whole : split(text, '\n')) {
        const auto line = whole.substr(0, whole.find_last_not_of(" \t\r") + 1);
        ++number;
        if (line.starts_with(kPartMarker) || line.starts_with(kHelperMarker) || line == kRunMarker) {
            const auto kind = line == kRunMarker              ? Kind::Run
                              : line.starts_with(kPartMarker) ? Kind::Part
                                                              : Kind::Helper;
            sections.push_back({kind, number});
            is_open = true;
        } else if (line == kBeforeHelpers || line == kAfterHelpers) {
            is_open = false;
        } else if (is_open) {
            auto& lines = sections.back().text;
            lines = {lines.data() == nullptr ? whole.data() : lines.data(), whole.data() + whole.size()};
        }
    }
    return sections;
}

std::optional<std::size_t> part_at(const std::vector<SourceSection>& sections, int line) {
    const auto next = std::ranges::upper_bound(sections, line, {}, &SourceSection::first_line);
    if (next == sections.begin() || next[-1].kind != SourceSection::Kind::Part) return std::nullopt;
    return next - sections.begin() - 1;
}

}  // namespace evokernel
