#include "core/domain/stamp.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/domain/parted_source.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

constexpr std::string_view kSizesLine = "// It is for ";
constexpr std::string_view kBodiesLine = "// Someone else wrote these parts: ";
constexpr std::string_view kSumsLine = "// Checksums: ";
constexpr std::size_t kSumDigits = 8;

std::string essence_of(std::string_view text) {
    std::string essence;
    for (const auto whole : split(text, '\n')) {
        const auto line = trim(whole);
        if (!line.empty()) essence.append(is_self_inclusion(line) ? kSelfInclusion : line).append("\n");
    }
    return essence;
}

std::string checksum_of(std::string_view text) {
    return content_hash({essence_of(text)}).substr(0, kSumDigits);
}

/// The tensors count too, since a task need not name its sizes.
std::string checksum_of_sizes(const Problem& problem) {
    auto text = sizes_in_words(problem);
    for (const auto* tensors : {&problem.inputs, &problem.outputs}) {
        for (const auto& tensor : *tensors)
            text += fmt::format(" {} {}", name_of(tensor.dtype), format_extents(tensor));
    }
    return checksum_of(text);
}

std::string sentence_after(std::string_view start, std::string_view line) {
    line = trim(line.substr(start.size()));
    return std::string(line.substr(0, line.size() - (line.ends_with('.') ? 1 : 0)));
}

std::string sum_named(std::string_view name, std::string_view line) {
    const auto at = line.find(name);
    return at == std::string_view::npos ? "" : std::string(line.substr(at + name.size(), kSumDigits));
}

}  // namespace

std::string sizes_in_words(const Problem& problem) {
    std::vector<std::string> sizes;
    for (const auto& [name, value] : problem.sizes) {
        const auto varying = std::ranges::find(problem.varying, name, &VaryingSize::name);
        sizes.push_back(varying == problem.varying.end()
                            ? fmt::format("{}={}", name, value)
                            : fmt::format("{}={} to {}", name, varying->values.front(), value));
    }
    return sizes.empty() ? "the sizes in its task" : join(sizes, ", ");
}

Stamp Stamp::of(const Problem& problem, const Schedule& schedule, std::string_view code) {
    return {sizes_in_words(problem), join(mapped(schedule.bodies, &Body::part), ", "),
            checksum_of_sizes(problem), checksum_of(schedule.text), checksum_of(code)};
}

bool Stamp::has_line(std::string_view line) {
    return line.starts_with(kSizesLine) || line.starts_with(kBodiesLine) || line.starts_with(kSumsLine);
}

std::string Stamp::text() const {
    return fmt::format("{}{}.\n{}{}sizes {}, schedule {}, code {}.\n", kSizesLine, sizes,
                       bodies.empty() ? "" : fmt::format("{}{}.\n", kBodiesLine, bodies), kSumsLine,
                       sizes_sum, schedule_sum, code_sum);
}

bool Stamp::is_for(const Problem& problem) const { return sizes_sum == checksum_of_sizes(problem); }

std::optional<GeneratedFile> GeneratedFile::read(std::string_view text) {
    GeneratedFile file;
    if (text.starts_with(kExportOpening)) {
        text.remove_prefix(kExportOpening.size());
        file.steps.assign(static_cast<std::size_t>(std::ranges::count(kExportOpening, '\n')), '\n');
    }
    if (!text.starts_with(kGeneratedBanner)) return std::nullopt;
    file.code = without_banner(NativeFile{std::string(text)});
    text.remove_suffix(file.code.size());
    Stamp stamp;
    for (auto line : split(text, '\n')) {
        if (line.starts_with(kSizesLine)) stamp.sizes = sentence_after(kSizesLine, line);
        if (line.starts_with(kBodiesLine)) stamp.bodies = sentence_after(kBodiesLine, line);
        if (line.starts_with(kSumsLine)) {
            stamp.sizes_sum = sum_named("sizes ", line);
            stamp.schedule_sum = sum_named("schedule ", line);
            stamp.code_sum = sum_named("code ", line);
        }
        if (Stamp::has_line(line)) line = "";
        for (const std::string_view start : {kGeneratedBanner, {"//"}, {"Schedule:"}, {"none."}}) {
            if (line.starts_with(start)) line = trim(line.substr(start.size()));
        }
        file.steps.append(line).append("\n");
    }
    if (!stamp.code_sum.empty()) file.stamp = std::move(stamp);
    return file;
}

bool GeneratedFile::has_stamped_steps() const { return stamp && stamp->schedule_sum == checksum_of(steps); }

bool GeneratedFile::has_stamped_code() const { return stamp && stamp->code_sum == checksum_of(code); }

bool are_same_lines(std::string_view a, std::string_view b) { return essence_of(a) == essence_of(b); }

}  // namespace evokernel
