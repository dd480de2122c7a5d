#pragma once

#include <vector>

class QTableView;

namespace evokernel::ui {

/// Gives each row a second line across its whole width, and moves the text of some columns there. So a narrow
/// dock has room for both prose and numbers. The delegates that the columns have now draw the first line.
void move_to_second_line(QTableView& table, const std::vector<int>& columns);

}  // namespace evokernel::ui
