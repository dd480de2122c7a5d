#include "core/memory/index.h"

#include <cmath>
#include <numeric>

namespace evokernel {
namespace {

/// The share of a similarity that comes from the operators' structure, where there is prose too.
constexpr float kStructureShare = 0.4F;

/// Scales scores so that the best is 1 and `floor` is 0.
void stretch(std::vector<float>& scores, float floor) {
    const float span = std::ranges::max(scores) - floor;
    for (auto& score : scores) score = span > 0 ? (score - floor) / span : 0;
}

}  // namespace

MemoryIndex::MemoryIndex(EmbedderSource source, EmbedderObserver observer)
    : meanings_(std::move(source), std::move(observer)) {}

void MemoryIndex::clear() {
    parts_ = {};
    meanings_.clear();
}

std::string MemoryIndex::embedder() const {
    return meanings_.embedder() != nullptr ? meanings_.embedder()->name : "none";
}

void MemoryIndex::Progress::advance(const Memory& memory, const Memory::Moment& moment,
                                    const std::function<void(std::size_t, const MemoryItem&)>& index) {
    const auto& sightings = memory.merges();
    std::map<std::size_t, std::size_t> tags_then;  // by position, where a later merge may have added some
    for (auto later = moment.merges; later < sightings.size(); ++later)
        tags_then.emplace(sightings[later].position, sightings[later].tags);
    const auto visit = [&](std::size_t position) {
        if (!tags_then.contains(position)) return index(position, memory.items()[position]);
        auto item = memory.items()[position];
        item.tags.resize(std::min(item.tags.size(), tags_then[position]));
        index(position, item);
    };
    // A moment from before a removal may count more than there are.
    for (; items < std::min(moment.items, memory.items().size()); ++items) visit(items);
    for (; merges < std::min(moment.merges, sightings.size()); ++merges) visit(sightings[merges].position);
}

void MemoryIndex::score(const Memory& memory, const Memory::Moment& moment,
                        const std::vector<std::string>& tags, const std::string& text,
                        std::vector<Match>& matches) {
    if (matches.empty()) return;
    const float structure_share = text.empty() ? 1 : tags.empty() ? 0 : kStructureShare;
    if (structure_share > 0) {
        parts_.features_seen.advance(memory, moment, [&](std::size_t position, const MemoryItem& item) {
            parts_.features.set(position, features_of(item.tags, item.title + " " + item.text));
        });
        const auto& cosines = parts_.features.cosines(features_of(tags, ""));
        for (auto& match : matches) match.similarity = structure_share * cosines[match.position];
    }
    if (structure_share < 1) {
        const auto scores = by_text(memory, moment, text, matches);
        for (std::size_t i = 0; i < matches.size(); ++i)
            matches[i].similarity += (1 - structure_share) * scores[i];
    }
}

std::vector<float> MemoryIndex::by_text(const Memory& memory, const Memory::Moment& moment,
                                        const std::string& text, const std::vector<Match>& matches) {
    parts_.words_seen.advance(memory, moment, std::bind_front(&WordIndex::set, &parts_.words));
    const auto& all = parts_.words.scores(text);
    std::vector<float> scores(matches.size());
    std::ranges::transform(matches, scores.begin(), [&](const Match& match) { return all[match.position]; });
    stretch(scores, 0);
    const auto cosines = meanings_.cosines(text, matches, scores);
    if (!cosines) return scores;
    auto known = *cosines;
    std::erase_if(known, [](float cosine) { return std::isnan(cosine); });
    // Unrelated texts have a cosine of 0.1 under one model and 0.8 under another, so the mean is the floor.
    stretch(known, std::reduce(known.begin(), known.end()) / static_cast<float>(known.size()));
    const float share = meanings_.embedder()->share;
    for (std::size_t i = 0, next = 0; i < scores.size(); ++i) {
        // One that waits for its vector counts as average in meaning.
        const float meaning = std::isnan((*cosines)[i]) ? 0 : known[next++];
        scores[i] += share * (meaning - scores[i]);
    }
    return scores;
}

const MemoryItem* MemoryIndex::near_duplicate(const Memory& memory, const MemoryItem& item) {
    for (auto& seen = parts_.gists_seen; seen < memory.items().size(); ++seen) {
        const auto& older = memory.items()[seen];
        if (older.kind != ItemKind::Experience) continue;
        Gist gist(older);
        auto& same_subject = parts_.gists_by_subject[gist.subject()];
        same_subject.emplace_back(&older, std::move(gist));
    }
    const Gist gist(item);
    for (const auto& [older, its_gist] : parts_.gists_by_subject[gist.subject()]) {
        const auto serves = [older = older](const std::string& target) { return older->serves(target); };
        if (gist.repeats(its_gist) && std::ranges::all_of(item.targets, serves)) return older;
    }
    return nullptr;
}

}  // namespace evokernel
