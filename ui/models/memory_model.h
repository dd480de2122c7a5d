#pragma once

#include <QAbstractTableModel>

#include "ui/session/session.h"

namespace evokernel::ui {

/// The items of one target that pass a filter, in order. A live change moves one row, and never sorts them
/// all.
class MemoryModel : public QAbstractTableModel {
public:
    enum Column { Title, Kind, Drafting, Refining, Visits, Change, Steered, Columns };
    enum class Scope { Valued, All, Practices, Experiences, Traces, Api, NeverTried, Steered, Retired };
    static QStringList scope_names();

    struct Filter {
        std::string target;
        Scope scope = Scope::Valued;
        std::string search;                             ///< words that must all occur
        std::optional<std::vector<std::string>> found;  ///< the only items to show, the best first

        bool operator==(const Filter&) const = default;
    };

    explicit MemoryModel(const Session& session);

    const Filter& filter() const { return filter_; }
    void show(Filter filter);
    const MemoryBank::Row& row(int position) const { return bank_.at(shown_[position].position); }

    /// Invalid if the item is not shown.
    QModelIndex index_of(const std::string& item) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : Columns; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    /// A shown row, with what it was sorted by.
    struct Entry {
        double key = 0;
        int position = 0;
        double second_key = 0;
    };

    bool admits(const MemoryBank::Row& row) const;
    Entry entry_for(int position) const;
    bool comes_before(const Entry& a, const Entry& b) const;
    std::vector<Entry> admitted() const;
    void show_in_order(std::vector<Entry> entries);
    void place(int position);

    const MemoryBank& bank_;
    Filter filter_;
    std::unordered_map<std::string, int> ranks_;  ///< of the items that were found
    std::vector<std::string> words_;
    std::vector<Entry> shown_;
    int changes_ = 0;
    int sorted_column_ = Visits;
    Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace evokernel::ui
