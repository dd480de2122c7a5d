#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

/// Some lines of one text that stand in place of some lines of another. Lines count from 0.
struct LineChange {
    int old_start = 0;
    int old_count = 0;
    int new_start = 0;
    int new_count = 0;
};

/// In order. Changes of spacing count, since they are what an editor shows.
std::vector<LineChange> line_changes(std::string_view before, std::string_view after);

/// The hunks of a unified diff, with one line of context and no file names. Changes of spacing are left out.
std::string diff_of(std::string_view before, std::string_view after);

}  // namespace evokernel
