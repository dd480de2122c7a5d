#include "core/workspace/line_changes.h"

#include <git2.h>

namespace evokernel {

std::vector<LineChange> line_changes(std::string_view before, std::string_view after) {
    [[maybe_unused]] static const int started = git_libgit2_init();
    git_diff_options options{};
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.context_lines = 0;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    const auto add = [](const git_diff_delta*, const git_diff_hunk* hunk, void* changes) {
        // Git counts from 1, but names an empty side by the line before it.
        const auto first = [](int start, int count) { return count == 0 ? start : start - 1; };
        static_cast<std::vector<LineChange>*>(changes)->push_back(
            {first(hunk->old_start, hunk->old_lines), hunk->old_lines,
             first(hunk->new_start, hunk->new_lines), hunk->new_lines});
        return 0;
    };
    std::vector<LineChange> changes;
    git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options,
                     nullptr, nullptr, add, nullptr, &changes);
    return changes;
}

}  // namespace evokernel
