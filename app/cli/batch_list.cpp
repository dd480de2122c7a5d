#include "app/cli/batch_list.h"

#include <charconv>
#include <set>

#include "core/base/csv.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

double tolerance_from(const std::string& text) {
    double value = -1;
    const auto* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr != end || !(value >= 0))
        throw InputError("'{}' is not a tolerance", text);
    return value;
}

BatchRow row_from(const Cells& header, const Cells& cells, const fs::path& folder) {
    const auto cell = [&](std::string_view column) {
        const auto index = static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
        return index < std::min(header.size(), cells.size()) ? cells[index] : "";
    };
    BatchRow row{.name = cell("candidate"),
                 .candidate = folder / cell("candidate"),
                 .task = cell("task"),
                 .expected_part = cell("part"),
                 .group = cell("group")};
    if (row.name.empty()) throw InputError("it names no candidate");
    if (!row.task.empty() && fs::exists(folder / row.task)) row.task = folder / row.task;
    if (!cell("tolerance").empty()) row.tolerance = tolerance_from(cell("tolerance"));
    if (!cell("fit").empty()) row.fit = parse_name<Fit>(cell("fit"));
    if (!cell("verdict").empty()) row.expected = parse_name<Fate>(cell("verdict"));
    return row;
}

std::vector<BatchRow> rows_of_file(const fs::path& file) {
    const auto lines = parse_csv(read_text_file(file));
    if (std::ranges::count(lines.front(), "candidate") == 0)
        throw InputError("{}: the first line of a list names its columns, and one must be `candidate`",
                         file.string());
    std::vector<BatchRow> rows;
    for (std::size_t line = 1; line < lines.size(); ++line) {
        try {
            if (!join(lines[line], "").empty())
                rows.push_back(row_from(lines.front(), lines[line], file.parent_path()));
        } catch (const InputError& error) {
            throw InputError("{}, row {}: {}", file.string(), line + 1, error.what());
        }
    }
    return rows;
}

std::vector<BatchRow> rows_of_folder(const fs::path& folder) {
    const std::set<fs::path> endings{".py", ".txt", ".asc", ".cpp"};
    std::vector<BatchRow> rows;
    for (fs::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
        const auto& path = entry->path();
        const bool is_project = fs::is_directory(path / "op_kernel");
        if (is_project || path.filename().string().starts_with('.')) entry.disable_recursion_pending();
        if (is_project || (entry->is_regular_file() && endings.contains(path.extension())))
            rows.push_back({.name = path.lexically_relative(folder), .candidate = path});
    }
    std::ranges::sort(rows, {}, &BatchRow::name);
    return rows;
}

}  // namespace

std::vector<BatchRow> read_batch(const fs::path& list, const std::string& tasks) {
    auto rows = fs::is_directory(list) ? rows_of_folder(list) : rows_of_file(list);
    if (rows.empty()) throw InputError("{} holds no candidate", list.string());
    const auto files = tasks.empty() ? std::vector<fs::path>{} : find_task_files(tasks);
    for (auto& row : rows) {
        const auto found = std::ranges::find_if(files, [&](const fs::path& file) {
            return !fs::is_directory(tasks) || file.stem() == row.candidate.stem();
        });
        if (row.task.empty() && found != files.end()) row.task = *found;
    }
    return rows;
}

}  // namespace evokernel::cli
