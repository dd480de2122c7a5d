#include "core/memory/meaning_index.h"

#include <cmath>
#include <numeric>

#include "core/memory/documents.h"

namespace evokernel {
namespace {

constexpr std::size_t kBatch = 32;
constexpr std::size_t kWorthANotice = 100;

/// About what a small model reads before it cuts a text off.
constexpr std::size_t kPassageBytes = 1000;
constexpr std::size_t kMostPassages = 8;
constexpr std::size_t kItemBytes = 2000;

constexpr auto kFixedSentence = "A kernel copies a tile in, computes on it, and copies the result out.";

}  // namespace

std::optional<std::vector<float>> MeaningIndex::cosines(const std::string& text,
                                                        const std::vector<Match>& matches) {
    if (source_) {
        embedder_ = source_(observer_);
        source_ = nullptr;
    }
    if (!embedder_.embed || trim(text).empty()) return std::nullopt;
    try {
        if (!cache_) cache_.emplace(embedder_.name, Direction(embed({kFixedSentence}).front()));
        embed_items(matches);
        if (!last_query_ || last_query_->first != text) last_query_.emplace(text, embed_query(text));
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        observer_.notice(
            fmt::format("Memory is searched by words alone, since the embedder {} cannot be used: {}",
                        embedder_.name, error.what()));
        embedder_ = {};
        cache_.reset();
        return std::nullopt;
    }
    std::vector<std::size_t> positions(matches.size());
    std::ranges::transform(matches, positions.begin(), [](const Match& match) { return match.position; });
    return directions_.cosines(last_query_->second, positions);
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

void MeaningIndex::embed_items(const std::vector<Match>& matches) {
    std::map<std::string, std::vector<std::size_t>> missing;  // each text, with the positions that have it
    for (const auto& [item, position, similarity, is_steered] : matches) {
        if (directions_.has(position)) continue;
        const auto text = embedder_.item_prefix + abridge(item->title + "\n" + item->text, kItemBytes);
        if (const auto known = cache_->find(text))
            directions_.set(position, *known);
        else
            missing[text].push_back(position);
    }
    if (missing.size() > kWorthANotice)
        observer_.notice(
            fmt::format("Embedding {} memory items; their vectors are kept for next time", missing.size()));
    for (const auto total = missing.size(); !missing.empty();) {
        observer_.activity(
            fmt::format("embedding memory items, {} of {} done", total - missing.size(), total));
        std::vector<std::string> texts;
        for (auto each = missing.begin(); each != missing.end() && texts.size() < kBatch; ++each)
            texts.push_back(each->first);
        std::vector<Direction> directions;
        for (const auto& vector : embed(texts)) directions.emplace_back(vector);
        cache_->keep(texts, directions);
        for (const auto& direction : directions) {
            for (const auto position : missing.begin()->second) directions_.set(position, direction);
            missing.erase(missing.begin());
        }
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
