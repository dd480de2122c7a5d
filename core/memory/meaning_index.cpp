#include "core/memory/meaning_index.h"

#include <cmath>
#include <numeric>

#include "core/base/mapped.h"
#include "core/memory/documents.h"

namespace evokernel {
namespace {

constexpr std::size_t kBatch = 32;
constexpr std::size_t kIdleBatch = 4;

/// More than the bundled items of one kind have, so that a new workspace is searched whole.
constexpr std::size_t kBytesInSearch = 48000;

/// About what a small model reads before it cuts a text off.
constexpr std::size_t kPassageBytes = 1000;
constexpr std::size_t kMostPassages = 8;
constexpr std::size_t kItemBytes = 2000;

constexpr auto kFixedSentence = "A kernel copies a tile in, computes on it, and copies the result out.";

}  // namespace

std::optional<std::vector<float>> MeaningIndex::cosines(const std::string& text,
                                                        const std::vector<Match>& matches,
                                                        const std::vector<float>& urgency) {
    const auto prepare = [&] {
        embed_most_urgent(matches, urgency, kBytesInSearch);
        if (!last_query_ || last_query_->first != text) last_query_.emplace(text, embed_query(text));
    };
    if (trim(text).empty() || !with_embedder(prepare)) return std::nullopt;
    std::vector<std::size_t> positions;
    for (const auto& match : matches) {
        if (directions_.has(match.position)) positions.push_back(match.position);
    }
    const auto known = directions_.cosines(last_query_->second, positions);
    auto next = known.begin();
    return mapped(matches,
                  [&](const Match& match) { return directions_.has(match.position) ? *next++ : NAN; });
}

bool MeaningIndex::embed_some() {
    std::vector<std::size_t> positions;
    for (auto each = waiting_.begin(); each != waiting_.end() && positions.size() < kIdleBatch; ++each)
        positions.push_back(each->first);
    return !positions.empty() && with_embedder([&] { embed_items(positions); });
}

void MeaningIndex::embed_all(const std::vector<Match>& matches) {
    with_embedder([&] { embed_most_urgent(matches, std::vector<float>(matches.size()), SIZE_MAX); });
}

bool MeaningIndex::with_embedder(const std::function<void()>& work) {
    if (source_) {
        embedder_ = source_(observer_);
        source_ = nullptr;
    }
    if (!embedder_.embed) return false;
    try {
        if (!cache_) cache_.emplace(embedder_.name, Direction(embed({kFixedSentence}).front()));
        work();
        return true;
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        observer_.notice(
            fmt::format("Memory is searched by words alone, since the embedder {} cannot be used: {}",
                        embedder_.name, error.what()));
        embedder_ = {};
        cache_.reset();
        return false;
    }
}

std::vector<Vector> MeaningIndex::embed(const std::vector<std::string>& texts) const {
    auto vectors = embedder_.embed(texts);
    if (vectors.size() != texts.size())
        throw EnvironmentError("it gave {} vectors for {} texts", vectors.size(), texts.size());
    if (std::ranges::any_of(vectors,
                            [&](const Vector& each) { return each.size() != vectors.front().size(); }))
        throw EnvironmentError("it gave vectors of different lengths");
    return vectors;
}

void MeaningIndex::embed_most_urgent(const std::vector<Match>& matches, const std::vector<float>& urgency,
                                     std::size_t most_bytes) {
    std::multimap<float, std::size_t, std::greater<>> missing;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        const auto& [item, position, similarity, is_steered] = matches[i];
        if (directions_.has(position)) continue;
        if (!waiting_.contains(position)) {
            auto text = embedder_.item_prefix + abridge(item->title + "\n" + item->text, kItemBytes);
            if (const auto known = cache_->find(text)) {
                directions_.set(position, *known);
                continue;
            }
            waiting_[position] = std::move(text);
        }
        missing.emplace(urgency[i], position);
    }
    std::vector<std::size_t> now;
    std::size_t bytes = 0;
    for (auto each = missing.begin(); each != missing.end() && bytes < most_bytes; ++each)
        bytes += waiting_[now.emplace_back(each->second)].size();
    if (now.size() < missing.size() && !std::exchange(has_told_of_waiting_, true))
        observer_.notice(
            fmt::format("{} memory items are found by their words alone until they are embedded. Runs "
                        "do that while they wait for a model, and `evokernel memory embed` does it now",
                        missing.size() - now.size()));
    for (std::size_t done = 0; done < now.size(); done += kBatch)
        embed_items(std::span(now).subspan(done, std::min(kBatch, now.size() - done)));
}

void MeaningIndex::embed_items(std::span<const std::size_t> positions) {
    observer_.activity(fmt::format("embedding memory items, {} to go", waiting_.size()));
    const auto texts = mapped(positions, [&](std::size_t position) { return waiting_[position]; });
    const auto directions = mapped(embed(texts), [](const Vector& vector) { return Direction(vector); });
    cache_->keep(texts, directions);
    for (std::size_t i = 0; i < positions.size(); ++i) {
        directions_.set(positions[i], directions[i]);
        waiting_.erase(positions[i]);
    }
}

/// The mean direction of the text's passages, so that a failure counts even after a long task.
Direction MeaningIndex::embed_query(const std::string& text) const {
    auto passages = cut_to_size(text, kPassageBytes);
    if (passages.size() > kMostPassages)
        passages.erase(passages.begin() + kMostPassages / 2, passages.end() - kMostPassages / 2);
    for (auto& passage : passages) passage.insert(0, embedder_.query_prefix);
    Vector sum;
    for (const auto& vector : embed(passages)) {
        const float length =
            std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
        sum.resize(vector.size());
        for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += vector[i] / length;
    }
    return Direction(sum);
}

}  // namespace evokernel
