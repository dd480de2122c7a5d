#include "core/memory/features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/hash.h"

namespace evokernel {
namespace {

constexpr float kTagWeight = 3;
constexpr std::size_t kShortestWord = 3;

void add_words(Features& features, std::string_view text, float weight) {
    std::vector<std::uint64_t> hashes;
    std::string word;
    for (const unsigned char c : std::string(text) + " ") {
        const bool is_upper = c >= 'A' && c <= 'Z';
        if (is_upper || (c >= 'a' && c <= 'z') || c > 127) {
            word += static_cast<char>(is_upper ? c - 'A' + 'a' : c);
            continue;
        }
        if (word.size() >= kShortestWord) hashes.push_back(stable_hash(word));
        word.clear();
    }
    std::ranges::sort(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    for (const auto hash : hashes) {
        // A sign from the hash makes collisions cancel on average.
        features[hash % features.size()] += (hash >> 40 & 1) != 0 ? weight : -weight;
    }
}

}  // namespace

Features features_of(const std::vector<std::string>& tags, std::string_view prose) {
    Features features{};
    for (const auto& tag : tags) add_words(features, tag, kTagWeight);
    add_words(features, prose, 1);
    const float length =
        std::sqrt(std::inner_product(features.begin(), features.end(), features.begin(), 0.0F));
    for (auto& component : features) component /= std::max(length, 1.0F);
    return features;
}

void FeatureIndex::set(std::size_t position, const Features& features) {
    for (std::size_t bucket = 0; bucket < features.size(); ++bucket) {
        if (position < size_ || features[bucket] != 0) buckets_[bucket].set(position, features[bucket]);
    }
    size_ = std::max(size_, position + 1);
    last_wanted_.reset();
}

const std::vector<float>& FeatureIndex::cosines(const Features& wanted) {
    if (wanted == last_wanted_) return cosines_;
    cosines_.assign(size_, 0);
    for (std::size_t bucket = 0; bucket < wanted.size(); ++bucket) {
        if (wanted[bucket] == 0) continue;
        for (const auto& [position, weight] : buckets_[bucket].entries)
            cosines_[position] += wanted[bucket] * weight;
    }
    last_wanted_ = wanted;
    return cosines_;
}

}  // namespace evokernel
