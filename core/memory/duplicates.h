#pragma once

#include <cstdint>
#include <vector>

#include "core/domain/memory_item.h"

namespace evokernel {

/// What an experience says, without its numbers and its task's name. It needs no model, so that what merges
/// is the same on every machine.
class Gist {
public:
    explicit Gist(const MemoryItem& item);

    /// Stands for the names and the words of contrast in it. Two lessons that differ in one of these are
    /// different lessons, however alike the rest.
    std::uint64_t subject() const { return subject_; }

    /// Whether the two have most of their words and pairs of words in common: in all, and in their titles
    /// too, since a template can make two texts alike.
    bool repeats(const Gist& other) const;

private:
    std::uint64_t subject_;
    std::vector<std::uint32_t> title_phrases_;  ///< hashed and sorted
    std::vector<std::uint32_t> phrases_;
};

}  // namespace evokernel
