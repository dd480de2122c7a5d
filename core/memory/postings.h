#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace evokernel {

/// The items that have one word or feature, in order of position, each with its weight.
struct Postings {
    struct Entry {
        std::uint32_t position;
        float weight;
    };
    std::vector<Entry> entries;

    /// A weight of 0 takes the item out.
    void set(std::size_t position, float weight) {
        const Entry entry{static_cast<std::uint32_t>(position), weight};
        if (weight != 0 && (entries.empty() || entries.back().position < position))
            return entries.push_back(entry);
        auto place = std::ranges::lower_bound(entries, position, {}, &Entry::position);
        if (place != entries.end() && place->position == position) place = entries.erase(place);
        if (weight != 0) entries.insert(place, entry);
    }
};

}  // namespace evokernel
