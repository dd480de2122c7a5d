#pragma once

#include <QTableView>

#include <vector>

namespace evokernel::ui {

/// The role in which a model gives a cell's number.
constexpr int kNumberRole = Qt::UserRole;

/// And how far it may be off.
constexpr int kSpreadRole = Qt::UserRole + 1;

/// Draws each cell's number under its text, as a bar that grows to either side of the middle. A bar is full
/// at 1, and a spread is a whisker round its end.
void add_signed_bars(QTableView& table, const std::vector<int>& columns);

/// The same from the left, for a share.
void add_share_bars(QTableView& table, int column);

/// Gives each row a second line across its whole width, and moves the text of some columns there. So a narrow
/// dock has room for both prose and numbers. The delegates that the columns have now draw the first line.
void move_to_second_line(QTableView& table, const std::vector<int>& columns);

}  // namespace evokernel::ui
