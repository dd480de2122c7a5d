#pragma once

#include <optional>

#include "core/memory/duplicates.h"
#include "core/memory/features.h"
#include "core/memory/meaning_index.h"
#include "core/memory/word_index.h"

namespace evokernel {

/// All that is derived from a memory's items to search them. Each part catches up only when it is asked, so a
/// command that searches nothing pays nothing.
class MemoryIndex {
public:
    MemoryIndex(EmbedderSource source, EmbedderObserver observer);

    void clear();

    /// Gives each match its similarity.
    void score(const Memory& memory, const Memory::Moment& moment, const std::vector<std::string>& tags,
               const std::string& text, std::vector<Match>& matches);

    const MemoryItem* near_duplicate(const Memory& memory, const MemoryItem& item);
    std::string embedder() const;
    void embed_all(const std::vector<Match>& matches) { meanings_.embed_all(matches); }
    bool embed_some() { return meanings_.embed_some(); }

private:
    /// How much of a memory one part has seen.
    struct Progress {
        std::size_t items = 0;
        std::size_t merges = 0;

        /// Gives `index` the items that are new or changed up to `moment`, as they were then.
        void advance(const Memory& memory, const Memory::Moment& moment,
                     const std::function<void(std::size_t position, const MemoryItem&)>& index);
    };

    struct Parts {
        FeatureIndex features;
        Progress features_seen;
        WordIndex words;
        Progress words_seen;
        std::unordered_map<std::uint64_t, std::vector<std::pair<const MemoryItem*, Gist>>> gists_by_subject;
        std::size_t gists_seen = 0;
    };

    std::vector<float> by_text(const Memory& memory, const Memory::Moment& moment, const std::string& text,
                               const std::vector<Match>& matches);

    Parts parts_;
    MeaningIndex meanings_;
};

}  // namespace evokernel
