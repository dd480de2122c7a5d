#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "core/memory/embedder.h"
#include "core/memory/values.h"

namespace evokernel {

class MemoryIndex;

/// An item, and how like a query it is: about 1 at best, and about 0 for one that is unrelated.
struct Match {
    const MemoryItem* item = nullptr;
    std::size_t position = 0;
    float similarity = 0;
    bool is_steered = false;

    PoolEntry entry(const Value& value) const;

    /// Of two that are equally similar, the older comes first.
    static bool ranks_above(const Match& a, const Match& b) {
        return a.similarity != b.similarity ? a.similarity > b.similarity : a.position < b.position;
    }
};

/// The items that all tasks share, and what has been learned of them. It belongs to one thread, even when it
/// is const. An item stays at its address while others are added.
class Memory {
public:
    /// Memory as it stood at one moment. Items, updates and merges are only ever added, so counts stand for
    /// them.
    struct Moment {
        std::size_t items = 0;
        std::size_t updates = 0;
        std::size_t merges = 0;
    };

    /// Which items a search looks at.
    struct Scope {
        std::string target;
        std::vector<ItemKind> kinds;
        std::function<bool(const MemoryItem&)> admits;  ///< optional
    };

    /// That an item was met again.
    struct Sighting {
        std::size_t position = 0;
        std::string origin;
        std::string task;
        std::size_t tags = 0;  ///< how many the item had before
    };

    /// With no source, prose is matched by its words alone.
    explicit Memory(EmbedderSource source = {}, EmbedderObserver observer = {});
    ~Memory();

    /// Gives the code of a stored item, by its id.
    using CodeSource = std::function<std::string(const std::string&)>;
    void read_code_from(CodeSource source) { code_source_ = std::move(source); }

    /// A stored item's code is read when the item is wanted whole, if it has none now.
    enum class Kept { Here, Stored };
    void add(MemoryItem item, Kept kept = Kept::Here);

    /// Replaces the item of the same id. Its values stay.
    void replace(MemoryItem item);

    /// Lets go of the stored items' code, if much has been read.
    void lighten();

    void apply(const ValueUpdate& update) { values_.apply(update); }
    /// Forgets all. Values then start from `earlier`.
    void clear(Values::Earlier earlier = {});

    /// Gives an item the tags and targets of a newer one that repeats it.
    void merge(const std::string& id, const MemoryItem& newer);

    /// False if there is no such item.
    bool steer(const std::string& id, const SteeringRule& rule);

    /// The items for a problem's target that are pinned there, or banned, oldest first.
    std::vector<const MemoryItem*> steered(Steering state, const Reach& problem) const;

    /// The item whole, with its code. In `items` and in a match, a stored item may lack that.
    const MemoryItem* find(const std::string& id) const;
    bool contains(const std::string& id) const { return positions_.contains(id); }
    const std::deque<MemoryItem>& items() const { return items_; }
    const std::vector<Sighting>& merges() const { return merges_; }
    const Values& values() const { return values_; }
    Moment now() const { return {items_.size(), values_.now().updates, merges_.size()}; }

    /// Every item in scope, in no order, with its similarity to `tags` by structure and to `text` by words
    /// and meaning. Only a text starts a model.
    std::vector<Match> match(const Moment& moment, const Scope& scope, const std::vector<std::string>& tags,
                             const std::string& text) const;

    /// The oldest experience that says what `item` says, if that is an experience too.
    const MemoryItem* near_duplicate(const MemoryItem& item) const;

    /// Embeds a few of the items that searches have left waiting. False if there was none.
    bool embed_some() const;
    void embed_all() const;

    /// The embedder that served the last text, or "none".
    std::string embedder() const;

private:
    /// The items of one kind for one target, so that a search need not visit them to sort them out.
    struct Shelf {
        std::vector<Match> matches;
        std::size_t seen = 0;
    };

    const std::vector<Match>& shelf(ItemKind kind, const std::string& target) const;

    mutable std::deque<MemoryItem> items_;
    std::unordered_map<std::string, std::size_t> positions_;
    CodeSource code_source_;
    mutable std::vector<bool> lacks_code_;
    mutable std::vector<std::size_t> with_stored_code_;
    mutable std::map<std::pair<ItemKind, std::string>, Shelf> shelves_;
    std::set<std::size_t> steered_;  ///< the positions of items that ever were
    std::vector<Sighting> merges_;
    Values values_;
    std::unique_ptr<MemoryIndex> index_;
};

/// Whether merging `newer` into `older` would give it a tag or a target.
bool widens(const MemoryItem& newer, const MemoryItem& older);

}  // namespace evokernel
