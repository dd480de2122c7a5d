#pragma once

#include "core/memory/memory.h"
#include "core/memory/vector_cache.h"

namespace evokernel {

/// Exact search by an embedder's vectors. An item is embedded when a search first looks at it.
class MeaningIndex {
public:
    MeaningIndex(EmbedderSource source, EmbedderObserver observer)
        : source_(std::move(source)), observer_(std::move(observer)) {}

    void clear() { directions_ = {}; }

    /// The cosine of `text` with each match, or nothing if there is no embedder. One that fails is reported
    /// once, and not tried again.
    std::optional<std::vector<float>> cosines(const std::string& text, const std::vector<Match>& matches);

    /// Null until one has served, and after it has failed.
    const Embedder* embedder() const { return cache_ ? &embedder_ : nullptr; }

private:
    std::vector<Vector> embed(const std::vector<std::string>& texts) const;
    void embed_items(const std::vector<Match>& matches);
    Direction embed_query(const std::string& text) const;

    EmbedderSource source_;
    EmbedderObserver observer_;
    Embedder embedder_;
    std::optional<VectorCache> cache_;
    Directions directions_;  ///< by position
    std::optional<std::pair<std::string, Direction>> last_query_;
};

}  // namespace evokernel
