#include "core/memory/duplicates.h"

#include <cctype>
#include <set>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

/// The share of phrases in common from which two experiences on one subject are merged.
constexpr double kNearDuplicate = 0.7;

/// Whether `name`, a view into `text`, has a capital that the start of a sentence does not explain.
bool is_proper_name(std::string_view name, std::string_view text) {
    const auto is_upper = [](unsigned char c) { return std::isupper(c) != 0; };
    if (contains(name, "_") || std::ranges::any_of(name.substr(1), is_upper)) return true;
    const auto last =
        text.substr(0, static_cast<std::size_t>(name.data() - text.data())).find_last_not_of(' ');
    return is_upper(name[0]) && last != std::string_view::npos && !contains(".!?\n", text.substr(last, 1));
}

std::uint64_t subject_of(std::string_view text, const MemoryItem& item) {
    static const std::set<std::string> contrasts{"not",    "no",     "never",   "faster", "slower", "failed",
                                                 "passed", "larger", "smaller", "more",   "fewer",  "less"};
    std::set<std::string> subject(item.names.begin(), item.names.end());
    for (const auto name : quoted_identifiers_in(text)) subject.emplace(name);
    for (const auto name : identifiers_in(text)) {
        if (name == item.task) continue;
        if (auto word = lower_case(name); contrasts.contains(word))
            subject.insert(std::move(word));
        else if (is_proper_name(name, text))
            subject.emplace(name);
    }
    subject.erase(item.task);
    return stable_hash(join({subject.begin(), subject.end()}, " "));
}

/// Without the source lines that a compiler echoes, which differ wherever one mistake is made.
std::string prose_of(const MemoryItem& item) {
    std::string prose = item.title;
    for (const auto line : split(item.text, '\n')) {
        const auto start = line.find_first_not_of(" 0123456789");
        const bool is_echo = start > 0 && start != std::string_view::npos && line[start] == '|';
        if (!is_echo) prose.append("\n").append(line);
    }
    return prose;
}

std::vector<std::uint32_t> phrases_in(std::string_view text, std::string_view task) {
    const auto task_words = words_in(task);
    std::set<std::uint32_t> phrases;
    std::string previous;
    for (const auto& word : words_in(text)) {
        if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 ||
            std::ranges::count(task_words, word) > 0)
            continue;
        for (const auto& phrase : {word, fmt::format("{} {}", previous, word)})
            phrases.insert(static_cast<std::uint32_t>(stable_hash(phrase)));
        previous = word;
    }
    return {phrases.begin(), phrases.end()};
}

double shared_share(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b) {
    // Not set_intersection: hashes make its branches unpredictable, and this runs against every experience.
    std::size_t common = 0;
    for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
        const auto left = a[i];
        const auto right = b[j];
        common += static_cast<std::size_t>(left == right);
        i += static_cast<std::size_t>(left <= right);
        j += static_cast<std::size_t>(right <= left);
    }
    const auto either = a.size() + b.size() - common;
    return either == 0 ? 1 : static_cast<double>(common) / static_cast<double>(either);
}

}  // namespace

Gist::Gist(const MemoryItem& item)
    : subject_(subject_of(prose_of(item), item)),
      title_phrases_(phrases_in(item.title, item.task)),
      phrases_(phrases_in(prose_of(item), item.task)) {}

bool Gist::repeats(const Gist& other) const {
    return shared_share(title_phrases_, other.title_phrases_) >= kNearDuplicate &&
           shared_share(phrases_, other.phrases_) >= kNearDuplicate;
}

}  // namespace evokernel
