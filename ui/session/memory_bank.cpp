#include "ui/session/memory_bank.h"

#include "core/base/text.h"

namespace evokernel::ui {

const std::vector<int>& MemoryBank::positions_of(const std::string& item) const {
    static const std::vector<int> none;
    const auto found = positions_.find(item);
    return found == positions_.end() ? none : found->second;
}

const MemoryBank::Row* MemoryBank::find(const std::string& item, std::string_view target) const {
    const auto& positions = positions_of(item);
    for (const int position : positions) {
        if (at(position).target == target) return &at(position);
    }
    return positions.empty() ? nullptr : &at(positions.front());
}

bool MemoryBank::stands_for(const Row& row, const std::string& target) const {
    if (row.target == target) return row.item.serves(target);
    // Until the device has a value of its own, it goes by the emulator's.
    return is_emulation_of(row.target, target) && row.item.serves(target) &&
           find(row.item.id, target)->target != target;
}

MemoryBank::Counts MemoryBank::counts(const std::string& target) const {
    Counts counts;
    for (const auto& row : rows_) {
        if (row.item.kind == ItemKind::Api || row.item.steering == Steering::Retired ||
            !stands_for(row, target))
            continue;
        ++counts.valued;
        counts.never_tried += row.visits() == 0 || row.target != target ? 1 : 0;
    }
    return counts;
}

int MemoryBank::put(MemoryRow row, bool is_news) {
    // Only an API template's code is wanted at once; the rest is read when its page is opened.
    if (row.item.kind == ItemKind::Trace && !row.item.is_seed()) std::string().swap(row.item.code);
    auto& positions = positions_[row.item.id];
    auto place =
        std::ranges::find_if(positions, [&](int position) { return at(position).target == row.target; });
    const bool is_new = place == positions.end();
    if (is_new) {
        if (row.item.kind == ItemKind::Api) api_templates_.push_back(size());
        place = positions.insert(place, size());
        rows_.emplace_back();
    }
    auto& kept = rows_[*place];
    if (is_news && (is_new || row.visits() != kept.visits())) {
        if (!std::exchange(has_news_, true)) ++news_;
        kept.changed_in = news_;
        kept.change = row.drafting.q - kept.drafting.q + row.refining.q - kept.refining.q;
    }
    static_cast<MemoryRow&>(kept) = std::move(row);
    const auto& item = kept.item;
    kept.searched =
        lower_case(join({item.title, item.id, item.text, join(item.tags, " "), join(item.names, " ")}, " "));
    for (const int other : positions) {
        if (!is_news || other == *place) continue;
        rows_[other].item = item;
        rows_[other].searched = kept.searched;
    }
    return *place;
}

std::vector<int> MemoryBank::remove(const std::string& item) {
    auto positions = positions_of(item);
    positions_.erase(item);
    for (const int position : positions) rows_[position].item.targets.clear();
    return positions;
}

}  // namespace evokernel::ui
