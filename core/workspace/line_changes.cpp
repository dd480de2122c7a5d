#include "core/workspace/line_changes.h"

#include <git2.h>

namespace evokernel {
namespace {

void compare_texts(std::string_view before, std::string_view after, unsigned context_lines, unsigned flags,
                   git_diff_hunk_cb each_hunk, git_diff_line_cb each_line, void* result) {
    [[maybe_unused]] static const int started = git_libgit2_init();
    git_diff_options options{};
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.context_lines = context_lines;
    options.flags = GIT_DIFF_FORCE_TEXT | flags;
    git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options,
                     nullptr, nullptr, each_hunk, each_line, result);
}

}  // namespace

std::vector<LineChange> line_changes(std::string_view before, std::string_view after) {
    const auto add = [](const git_diff_delta*, const git_diff_hunk* hunk, void* changes) {
        // Git counts from 1, but names an empty side by the line before it.
        const auto first = [](int start, int count) { return count == 0 ? start : start - 1; };
        static_cast<std::vector<LineChange>*>(changes)->push_back(
            {first(hunk->old_start, hunk->old_lines), hunk->old_lines,
             first(hunk->new_start, hunk->new_lines), hunk->new_lines});
        return 0;
    };
    std::vector<LineChange> changes;
    compare_texts(before, after, 0, GIT_DIFF_INDENT_HEURISTIC, add, nullptr, &changes);
    return changes;
}

std::string diff_of(std::string_view before, std::string_view after) {
    const auto add_hunk = [](const git_diff_delta*, const git_diff_hunk*, void* text) {
        static_cast<std::string*>(text)->append("@@\n");
        return 0;
    };
    const auto add_line = [](const git_diff_delta*, const git_diff_hunk*, const git_diff_line* line,
                             void* text) {
        if (std::string_view(" +-").find(line->origin) != std::string_view::npos)
            static_cast<std::string*>(text)->append(1, line->origin).append(line->content, line->content_len);
        return 0;
    };
    std::string text;
    compare_texts(before, after, 1, GIT_DIFF_IGNORE_WHITESPACE_CHANGE, add_hunk, add_line, &text);
    return text;
}

}  // namespace evokernel
