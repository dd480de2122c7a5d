#include "core/service/pool_notes.h"

#include <set>

#include "core/memory/words.h"
#include "core/service/explanation.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostMatches = 8;
constexpr std::size_t kShortestProseWord = 5;

/// The words of a query's prose that say something of the need, and not those that frame every query.
std::vector<std::string> telling_words(const std::string& text) {
    auto words = words_in(text);
    std::erase_if(words, [](const std::string& word) {
        return word.size() < kShortestProseWord || word == "kernel" || word == "faster" ||
               word == "bottleneck";
    });
    return words;
}

}  // namespace

void note_matches(std::vector<PoolEntry>& pool, const Memory& memory, const Query& query,
                  const Context& context) {
    const auto bottleneck =
        context.start == nullptr ? "" : context.start->verdict.latency->profile.bottleneck;
    const auto prose = telling_words(query.text);
    for (auto& entry : pool) {
        const auto& item = *memory.find(entry.item);
        const auto title = words_in(item.title);
        const auto text = words_in(item.text);
        const auto has = [](const auto& words, const std::string& word) {
            return std::ranges::count(words, word) > 0;
        };
        std::set<std::string> seen;
        const auto add = [&](const std::string& word, std::string_view remark = "") {
            if (entry.matched.size() < kMostMatches && seen.insert(word).second)
                entry.matched.push_back(word + std::string(remark));
        };
        if (has(item.tags, bottleneck)) add(bottleneck, kBottleneckRemark);
        for (const auto& tag : query.tags) {
            if (has(item.tags, tag) || has(title, tag) || has(text, tag)) add(tag);
        }
        for (const auto& word : prose) {
            if (has(title, word)) add(word);
        }
    }
}

void note_use(std::vector<PoolEntry>& pool, const Proposal& proposal) {
    for (auto& entry : pool) {
        if (!entry.chosen) continue;
        const auto use = proposal.used.find(entry.item);
        const bool is_used = use != proposal.used.end();
        const bool is_api = entry.kind == name_of(ItemKind::Api);
        entry.reason += "; " + (is_used             ? use->second
                                : proposal.question ? "cut for length, so no credit"
                                                    : "not used, so no credit");
        entry.credited = is_used && !is_api;
        entry.chosen = is_used || !is_api;
    }
}

}  // namespace evokernel
