#include "core/generate/tunables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <regex>

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr std::size_t kLongestLine = 400;  // std::regex recurses for each character

struct Tunable {
    std::string name;
    std::string_view value;  ///< where it stands in the source
    std::vector<std::string_view> choices;
};

std::optional<Tunable> tunable_on(std::string_view line) {
    static const std::regex declaration(R"((\w+)\s*[ \t={]\s*([-+.\w]+)\s*\}?\s*;?\s*//\s*tune:(.*))");
    std::cmatch parts;
    if (!contains(line, "tune:") || line.size() > kLongestLine || trim(line).starts_with("//") ||
        !std::regex_search(line.data(), line.data() + line.size(), parts, declaration)) {
        return std::nullopt;
    }
    Tunable tunable{parts.str(1), {parts[2].first, parts[2].second}};
    for (const auto choice : split({parts[3].first, parts[3].second}, ',')) {
        if (!trim(choice).empty()) tunable.choices.push_back(trim(choice));
    }
    return tunable;
}

}  // namespace

std::vector<Candidate> tunings_of(const Source& source, std::uint64_t seed) {
    const auto& text = source.text();
    std::vector<Tunable> tunables;
    for (const auto line : split(text, '\n')) {
        if (auto tunable = tunable_on(line)) tunables.push_back(std::move(*tunable));
    }
    std::multimap<std::ptrdiff_t, Candidate> by_distance;
    for (std::size_t turn = 0; turn < tunables.size(); ++turn) {
        const auto& [name, value, choices] = tunables[(seed % tunables.size() + turn) % tunables.size()];
        const auto current = std::ranges::find(choices, value);
        for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
            if (choice == current) continue;
            auto changed = std::string(text).replace(static_cast<std::size_t>(value.data() - text.data()),
                                                     value.size(), *choice);
            by_distance.emplace(std::abs(choice - current),
                                Candidate{Source::from_text(std::move(changed)),
                                          fmt::format("{} from {} to {}", name, value, *choice)});
        }
    }
    return mapped(by_distance, [](auto& entry) { return std::move(entry.second); });
}

}  // namespace evokernel
