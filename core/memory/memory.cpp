#include "core/memory/memory.h"

#include "core/memory/index.h"

namespace evokernel {
namespace {

/// With many more, an item that was met on every task would be like none of them.
constexpr std::size_t kMostMergedTags = 24;

constexpr std::size_t kMostWithCode = 1000;

std::vector<std::string> united(std::vector<std::string> list, const std::vector<std::string>& more) {
    for (const auto& each : more) {
        if (list.size() < kMostMergedTags && std::ranges::count(list, each) == 0) list.push_back(each);
    }
    return list;
}

}  // namespace

PoolEntry Match::entry(const Value& value) const {
    return {item->id, item->kind, item->title, similarity, value.q, value.q, value.visits};
}

bool widens(const MemoryItem& newer, const MemoryItem& older) {
    return united(older.tags, newer.tags) != older.tags ||
           united(older.targets, newer.targets) != older.targets;
}

Memory::Memory(EmbedderSource source, EmbedderObserver observer)
    : index_(std::make_unique<MemoryIndex>(std::move(source), std::move(observer))) {}

Memory::~Memory() = default;

void Memory::add(MemoryItem item, Kept kept) {
    if (!positions_.emplace(item.id, items_.size()).second)
        throw InputError("two memory items are named '{}'", item.id);
    lacks_code_.push_back(kept == Kept::Stored && item.code.empty());
    if (kept == Kept::Stored && !item.code.empty()) with_stored_code_.push_back(items_.size());
    if (item.is_steered()) steered_.insert(items_.size());
    items_.push_back(std::move(item));
}

void Memory::replace(MemoryItem item) {
    const auto position = positions_.at(item.id);
    lacks_code_[position] = item.code.empty() && code_source_;
    if (item.is_steered()) steered_.insert(position);
    items_[position] = std::move(item);
    shelves_.clear();
    index_->clear();
}

void Memory::lighten() {
    if (with_stored_code_.size() <= kMostWithCode) return;
    for (const auto position : std::exchange(with_stored_code_, {})) {
        std::string().swap(items_[position].code);
        lacks_code_[position] = true;
    }
}

void Memory::clear(Values::Earlier earlier) {
    index_->clear();
    items_.clear();
    positions_.clear();
    lacks_code_.clear();
    with_stored_code_.clear();
    shelves_.clear();
    steered_.clear();
    merges_.clear();
    values_ = Values(std::move(earlier));
}

void Memory::merge(const std::string& id, const MemoryItem& newer) {
    const auto found = positions_.find(id);
    if (found == positions_.end()) return;  // a seed that has since been withdrawn
    auto& older = items_[found->second];
    merges_.push_back({found->second, newer.origin, newer.task, older.tags.size()});
    older.tags = united(older.tags, newer.tags);
    const auto targets = older.targets.size();
    older.targets = united(older.targets, newer.targets);
    if (older.targets.size() != targets) shelves_.clear();
}

bool Memory::steer(const std::string& id, const SteeringRule& rule) {
    const auto found = positions_.find(id);
    if (found == positions_.end()) return false;
    items_[found->second].steer(rule);
    steered_.insert(found->second);
    shelves_.clear();
    return true;
}

std::vector<const MemoryItem*> Memory::steered(Steering state, const Reach& problem) const {
    std::vector<const MemoryItem*> items;
    for (const auto position : steered_) {
        const auto& item = items_[position];
        if (item.serves(problem.target) && item.steering_for(problem) == state) items.push_back(&item);
    }
    return items;
}

const MemoryItem* Memory::find(const std::string& id) const {
    const auto found = positions_.find(id);
    if (found == positions_.end()) return nullptr;
    const auto position = found->second;
    if (lacks_code_[position]) {
        items_[position].code = code_source_(id);
        lacks_code_[position] = false;
        with_stored_code_.push_back(position);
    }
    return &items_[position];
}

const std::vector<Match>& Memory::shelf(ItemKind kind, const std::string& target) const {
    auto& [matches, seen] = shelves_[{kind, target}];
    for (; seen < items_.size(); ++seen) {
        const auto& item = items_[seen];
        if (item.kind == kind && item.steering != Steering::Retired && item.serves(target))
            matches.push_back({&item, seen, 0, item.is_steered()});
    }
    return matches;
}

std::vector<Match> Memory::match(const Moment& moment, const Scope& scope,
                                 const std::vector<std::string>& tags, const std::string& text) const {
    std::vector<Match> matches;
    for (const auto kind : scope.kinds) {
        const auto& all = shelf(kind, scope.target);
        matches.insert(matches.end(), all.begin(),
                       std::ranges::lower_bound(all, moment.items, {}, &Match::position));
    }
    if (scope.admits) std::erase_if(matches, [&](const Match& match) { return !scope.admits(*match.item); });
    index_->score(*this, moment, tags, text, matches);
    return matches;
}

const MemoryItem* Memory::near_duplicate(const MemoryItem& item) const {
    return item.kind == ItemKind::Experience ? index_->near_duplicate(*this, item) : nullptr;
}

bool Memory::embed_some() const { return index_->embed_some(); }

void Memory::embed_all() const {
    std::vector<Match> all;
    all.reserve(items_.size());
    for (const auto& item : items_) all.push_back({&item, all.size()});
    index_->embed_all(all);
}

std::string Memory::embedder() const { return index_->embedder(); }

}  // namespace evokernel
