#pragma once

#include <deque>
#include <unordered_map>

#include "core/domain/memory_item.h"

namespace evokernel::ui {

/// The window's copy of the memory. A row keeps its position for good.
class MemoryBank {
public:
    struct Row : MemoryRow {
        int changed_in = 0;    ///< the last piece of news that moved or added it
        double change = 0;     ///< of its value then; 0 if it was added
        std::string searched;  ///< all that a search reads, in one piece and in lower case, for speed
    };

    /// Of the items that can earn a value, which API templates and retired items cannot.
    struct Counts {
        int valued = 0;
        int never_tried = 0;
    };

    Counts counts(const std::string& target) const;
    int size() const { return static_cast<int>(rows_.size()); }
    const Row& at(int position) const { return rows_[position]; }
    const std::vector<int>& positions_of(const std::string& item) const;
    const std::vector<int>& api_templates() const { return api_templates_; }

    /// The item's row for `target`, or else any of its rows; null if there is no such item.
    const Row* find(const std::string& item, std::string_view target = {}) const;

    /// Whether the row stands for its item on `target`.
    bool stands_for(const Row& row, const std::string& target) const;

    /// The rows that `put` changes from now on are those that have just changed.
    void begin_news() { has_news_ = false; }
    bool has_just_changed(const Row& row) const { return row.changed_in != 0 && row.changed_in == news_; }

    /// Adds or replaces a row, and gives its position.
    int put(MemoryRow row, bool is_news);

    /// Gives the positions of the item's rows, which now stand for no target.
    std::vector<int> remove(const std::string& item);

private:
    std::deque<Row> rows_;
    std::unordered_map<std::string, std::vector<int>> positions_;
    std::vector<int> api_templates_;
    int news_ = 0;
    bool has_news_ = false;
};

}  // namespace evokernel::ui
