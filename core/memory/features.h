#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/memory/postings.h"

namespace evokernel {

/// A unit vector of hashed words. It knows no synonyms, and needs no model.
using Features = std::array<float, 256>;

/// Tags name operators, traits and bottlenecks, and so count for more than prose.
Features features_of(const std::vector<std::string>& tags, std::string_view prose);

/// Items' features by bucket, so that a query of a few tags reads only a few buckets.
class FeatureIndex {
public:
    void set(std::size_t position, const Features& features);

    /// The cosine of `wanted` with each item, by position.
    const std::vector<float>& cosines(const Features& wanted);

private:
    std::array<Postings, std::tuple_size_v<Features>> buckets_;
    std::size_t size_ = 0;
    std::optional<Features> last_wanted_;  ///< one retrieval asks the same for each of its quotas
    std::vector<float> cosines_;
};

}  // namespace evokernel
