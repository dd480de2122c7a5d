#pragma once

#include <span>

#include "core/memory/memory.h"
#include "core/memory/vector_cache.h"

namespace evokernel {

/// Exact search by an embedder's vectors. A search embeds a few seconds' worth of the items that have none,
/// and the rest wait for a later search or an idle moment.
class MeaningIndex {
public:
    MeaningIndex(EmbedderSource source, EmbedderObserver observer)
        : source_(std::move(source)), observer_(std::move(observer)) {}

    void clear() {
        directions_ = {};
        waiting_.clear();
    }

    /// The cosine of `text` with each match, which is NaN for one that still waits; or nothing if there is no
    /// embedder. Those of highest `urgency` are embedded first. An embedder that fails is reported once, and
    /// not tried again.
    std::optional<std::vector<float>> cosines(const std::string& text, const std::vector<Match>& matches,
                                              const std::vector<float>& urgency);

    /// Embeds a few of the items that wait. False if there was none.
    bool embed_some();
    void embed_all(const std::vector<Match>& matches);

    /// Null until one has served, and after it has failed.
    const Embedder* embedder() const { return cache_ ? &embedder_ : nullptr; }

private:
    std::vector<Vector> embed(const std::vector<std::string>& texts) const;
    bool with_embedder(const std::function<void()>& work);
    void embed_most_urgent(const std::vector<Match>& matches, const std::vector<float>& urgency,
                           std::size_t most_bytes);
    void embed_items(std::span<const std::size_t> positions);
    Direction embed_query(const std::string& text) const;

    EmbedderSource source_;
    EmbedderObserver observer_;
    Embedder embedder_;
    std::optional<VectorCache> cache_;
    Directions directions_;                       ///< by position
    std::map<std::size_t, std::string> waiting_;  ///< the texts that have none yet, likewise
    bool has_told_of_waiting_ = false;
    std::optional<std::pair<std::string, Direction>> last_query_;
};

}  // namespace evokernel
