#include "core/memory/memory.h"

#include "core/memory/index.h"

namespace evokernel {
namespace {

/// With many more, an item that was met on every task would be like none of them.
constexpr std::size_t kMostMergedTags = 24;

std::vector<std::string> united(std::vector<std::string> list, const std::vector<std::string>& more) {
    for (const auto& each : more) {
        if (list.size() < kMostMergedTags && std::ranges::count(list, each) == 0) list.push_back(each);
    }
    return list;
}

}  // namespace

PoolEntry Match::entry(const Value& value) const {
    return {item->id,    std::string(name_of(item->kind)), item->title, similarity, value.q, value.q,
            value.visits};
}

bool widens(const MemoryItem& newer, const MemoryItem& older) {
    return united(older.tags, newer.tags) != older.tags ||
           united(older.targets, newer.targets) != older.targets;
}

Memory::Memory(EmbedderSource source, EmbedderObserver observer)
    : index_(std::make_unique<MemoryIndex>(std::move(source), std::move(observer))) {}

Memory::~Memory() = default;

void Memory::add(MemoryItem item) {
    if (!positions_.emplace(item.id, items_.size()).second)
        throw InputError("two memory items are named '{}'", item.id);
    const auto& added = items_.emplace_back(std::move(item));
    by_kind_[added.kind].push_back({&added, items_.size() - 1});
}

void Memory::clear() {
    index_->clear();
    items_.clear();
    positions_.clear();
    by_kind_.clear();
    merges_.clear();
    values_ = {};
}

void Memory::merge(const std::string& id, const MemoryItem& newer) {
    const auto found = positions_.find(id);
    if (found == positions_.end()) return;  // a seed that has since been withdrawn
    auto& older = items_[found->second];
    older.tags = united(older.tags, newer.tags);
    older.targets = united(older.targets, newer.targets);
    merges_.push_back({found->second, newer.origin, newer.task});
}

bool Memory::steer(const std::string& id, Steering steering) {
    const auto found = positions_.find(id);
    if (found != positions_.end()) items_[found->second].steering = steering;
    return found != positions_.end();
}

const MemoryItem* Memory::find(const std::string& id) const {
    const auto found = positions_.find(id);
    return found == positions_.end() ? nullptr : &items_[found->second];
}

std::vector<Match> Memory::match(const Moment& moment, const Scope& scope,
                                 const std::vector<std::string>& tags, const std::string& text) const {
    std::vector<Match> matches;
    for (const auto& [kind, all] : by_kind_) {
        if (std::ranges::count(scope.kinds, kind) == 0) continue;
        std::ranges::copy_if(all, std::back_inserter(matches), [&](const Match& match) {
            return match.position < moment.items && match.item->serves(scope.target) &&
                   match.item->steering != Steering::Retired && (!scope.admits || scope.admits(*match.item));
        });
    }
    index_->score(*this, moment, tags, text, matches);
    return matches;
}

const MemoryItem* Memory::near_duplicate(const MemoryItem& item) const {
    return item.kind == ItemKind::Experience ? index_->near_duplicate(*this, item) : nullptr;
}

std::string Memory::embedder() const { return index_->embedder(); }

}  // namespace evokernel
