#include "ui/models/memory_model.h"

#include <QTimer>

#include <cstring>

#include "core/base/text.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

using Scope = MemoryModel::Scope;

bool is_in(Scope scope, const MemoryRow& row) {
    const auto& item = row.item;
    if ((item.steering == Steering::Retired) != (scope == Scope::Retired)) return false;
    switch (scope) {
        case Scope::Valued: return item.kind != ItemKind::Api;
        case Scope::Practices: return item.kind == ItemKind::Practice;
        case Scope::Experiences: return item.kind == ItemKind::Experience;
        case Scope::Traces: return item.kind == ItemKind::Trace;
        case Scope::Api: return item.kind == ItemKind::Api;
        case Scope::NeverTried: return item.kind != ItemKind::Api && row.visits() == 0;
        case Scope::Steered: return item.is_steered();
        default: return true;
    }
}

constexpr std::size_t kKeyLetters = 6;  // all that a double holds

/// A number that orders titles as some of their letters do, so that sorting seldom has to read them.
double key_of_letters(const std::string& title, std::size_t first) {
    std::uint64_t key = 0;
    for (auto i = first; i < first + kKeyLetters; ++i)
        key = 256 * key + (i < title.size() ? std::tolower(static_cast<unsigned char>(title[i])) : 0);
    return static_cast<double>(key);
}

QVariant value_data(const MemoryRow& row, const Value& value, int role) {
    if (row.item.kind == ItemKind::Api)
        return role == Qt::ToolTipRole
                   ? "API templates are looked up by name and meaning, so they have no value"
                   : QVariant();
    if (role == kNumberRole) return value.q;
    if (role == Qt::ToolTipRole) return qformat("{:+.4f} after {} visits", value.q, value.visits);
    if (role != Qt::DisplayRole) return {};
    return value.visits == 0 && value.q == 0 ? "·" : qformat("{:+.2f}", value.q);
}

QVariant change_data(double change, int role) {
    if (role == Qt::ForegroundRole)
        return change > 0 ? colours().good : change < 0 ? colours().bad : colours().accent;
    if (role != Qt::DisplayRole) return {};
    const QString sign = change == 0 ? "●" : change > 0 ? "▲" : "▼";
    return std::abs(change) < 0.005 ? sign : sign + qformat(" {:.2f}", std::abs(change));
}

}  // namespace

QStringList MemoryModel::scope_names() {
    return {"All but API",   "Everything",  "Practices",      "Experiences", "Traces",
            "API templates", "Never tried", "Pinned, banned", "Retired"};
}

MemoryModel::MemoryModel(const Session& session) : bank_(session.memory()) {
    session.on<MemoryRowChanged>(this, [this](const auto& changed) { place(changed.position); });
    session.on<events::MemoryChanged>(this, [this] {
        if (!shown_.empty()) emit dataChanged(index(0, 0), index(rowCount() - 1, Columns - 1));
    });
}

bool MemoryModel::admits(const MemoryBank::Row& row) const {
    // strstr is vectorised, and std::string::find is not.
    const auto is_mentioned = [&](const std::string& word) {
        return std::strstr(row.searched.c_str(), word.c_str()) != nullptr;
    };
    if (filter_.found && !ranks_.contains(row.item.id)) return false;
    return std::ranges::all_of(words_, is_mentioned) && is_in(filter_.scope, row) &&
           bank_.stands_for(row, filter_.target);
}

MemoryModel::Entry MemoryModel::entry_for(int position) const {
    const auto& row = bank_.at(position);
    if (filter_.found && sorted_column_ < 0)
        return {static_cast<double>(order_ == Qt::AscendingOrder ? 1 : -1) * ranks_.at(row.item.id),
                position};
    switch (sorted_column_) {
        case Title:
            return {key_of_letters(row.item.title, 0), position, key_of_letters(row.item.title, kKeyLetters)};
        case Kind: return {static_cast<double>(row.item.kind), position};
        case Drafting: return {row.drafting.q, position};
        case Refining: return {row.refining.q, position};
        case Change: return {static_cast<double>(row.changed_in), position};
        case Steered:
            return {static_cast<double>(row.item.steering) + (row.item.exceptions.empty() ? 0 : 0.5),
                    position};
        default: return {static_cast<double>(row.visits()), position};
    }
}

bool MemoryModel::comes_before(const Entry& a, const Entry& b) const {
    const double gap = a.key == b.key ? a.second_key - b.second_key : a.key - b.key;
    int order = gap < 0 ? -1 : gap > 0 ? 1 : 0;
    if (order == 0 && sorted_column_ == Title)
        order = strcasecmp(bank_.at(a.position).item.title.c_str(), bank_.at(b.position).item.title.c_str());
    return order == 0 ? a.position < b.position : (order < 0) == (order_ == Qt::AscendingOrder);
}

std::vector<MemoryModel::Entry> MemoryModel::admitted() const {
    std::vector<Entry> entries;
    // Reading the rows in the bank's order is quicker than reading only the shown ones.
    for (int position = 0; position < bank_.size(); ++position) {
        if (admits(bank_.at(position))) entries.push_back(entry_for(position));
    }
    return entries;
}

void MemoryModel::show_in_order(std::vector<Entry> entries) {
    beginResetModel();
    ++changes_;
    shown_ = std::move(entries);
    std::ranges::sort(shown_, [this](const Entry& a, const Entry& b) { return comes_before(a, b); });
    endResetModel();
}

void MemoryModel::show(Filter filter) {
    filter_ = std::move(filter);
    words_.clear();
    for (const auto word : split(filter_.search, ' ')) words_.push_back(lower_case(word));
    ranks_.clear();
    for (const auto& item : filter_.found.value_or(std::vector<std::string>()))
        ranks_.emplace(item, ranks_.size());
    show_in_order(admitted());
}

/// In two events, since 100,000 items in one would hold the window up.
void MemoryModel::sort(int column, Qt::SortOrder order) {
    sorted_column_ = column;
    order_ = order;
    QTimer::singleShot(0, this, [this, entries = admitted(), before = ++changes_]() mutable {
        show_in_order(changes_ == before ? std::move(entries) : admitted());
    });
}

void MemoryModel::place(int position) {
    ++changes_;
    const auto from =
        static_cast<int>(std::ranges::find(shown_, position, &Entry::position) - shown_.begin());
    const bool is_shown = from < rowCount();
    if (!admits(bank_.at(position))) {
        if (!is_shown) return;
        beginRemoveRows({}, from, from);
        shown_.erase(shown_.begin() + from);
        return endRemoveRows();
    }
    // The row's old entry is left out of the search, since its title may no longer be where it stands.
    const auto entry = entry_for(position);
    const auto before = std::bind_front(&MemoryModel::comes_before, this);
    auto found = std::lower_bound(shown_.begin(), shown_.begin() + from, entry, before);
    if (is_shown && found == shown_.begin() + from)
        found = std::lower_bound(found + 1, shown_.end(), entry, before);
    const auto to = static_cast<int>(found - shown_.begin());
    if (!is_shown) {
        beginInsertRows({}, to, to);
        shown_.insert(found, entry);
        return endInsertRows();
    }
    shown_[from] = entry;
    if (to == from + 1) return;
    beginMoveRows({}, from, from, {}, to);
    shown_.erase(shown_.begin() + from);
    shown_.insert(shown_.begin() + (to > from ? to - 1 : to), entry);
    endMoveRows();
}

QModelIndex MemoryModel::index_of(const std::string& item) const {
    for (const int position : bank_.positions_of(item)) {
        if (const auto found = std::ranges::find(shown_, position, &Entry::position); found != shown_.end())
            return index(static_cast<int>(found - shown_.begin()), Title);
    }
    return {};
}

int MemoryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

QVariant MemoryModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& shown = row(index.row());
    const auto& item = shown.item;
    if (index.column() == Drafting) return value_data(shown, shown.drafting, role);
    if (index.column() == Refining) return value_data(shown, shown.refining, role);
    if (index.column() == Change)
        return bank_.has_just_changed(shown) ? change_data(shown.change, role) : QVariant();
    if (role == Qt::ToolTipRole)
        return tool_tip(qt(item.title + (item.is_steered() ? " (" + item.describe_steering() + ")" : "") +
                           "\n\n" + abridge(item.text, 400)));
    if (role == Qt::ForegroundRole && item.steering > Steering::Pinned) return colours().muted;
    if (role == Qt::FontRole && item.steering == Steering::Pinned) return bold_font();
    if (role != Qt::DisplayRole) return {};
    switch (index.column()) {
        case Title: return qt(item.title);
        case Kind: return qt(name_of(item.kind));
        case Visits: return shown.visits();
        default: return qt(item.describe_steering());
    }
}

QVariant MemoryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList names{"Item", "Kind", "Drafting", "Refining", "Visits", "Last", "State"};
    static const QStringList meanings{"",
                                      "",
                                      "Does it lead to a correct kernel? This is the paper's Q1",
                                      "Does it lead to a faster one? This is the paper's Q2",
                                      "The attempts that it has earned credit for",
                                      "What the last attempt moved (▲, ▼) or added (●)",
                                      "Pinned, banned or retired"};
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    return (role == Qt::DisplayRole ? names : meanings).value(section);
}

}  // namespace evokernel::ui
