#include "app/cli/batch_list.h"

#include <charconv>
#include <set>

#include "app/cli/table_file.h"
#include "core/base/text.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array kColumns{"candidate", "task", "tolerance", "fit", "verdict", "part", "group"};

bool has_candidates_ending(const fs::path& file) {
    static const std::set<std::string> endings{".py", ".txt", ".asc", ".cpp", ".cc", ".cu", ".schedule"};
    return endings.contains(lower_case(file.extension().string()));
}

double tolerance_from(const std::string& cell) {
    const auto text = replace_all(cell, ",", ".");
    double value = -1;
    const auto* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr != end || !(value >= 0))
        throw InputError("'{}' is not a tolerance", cell);
    return value;
}

/// "Build failed" is `build_failed`.
std::string word_from(const std::string& cell) {
    return replace_all(replace_all(lower_case(cell), " ", "_"), "-", "_");
}

fs::path path_from(const std::string& cell, const fs::path& folder) {
    std::error_code ignored;
    return folder / (fs::exists(folder / cell, ignored) ? cell : replace_all(cell, "\\", "/"));
}

std::string cell_under(std::string_view column, const Cells& header, const Cells& cells) {
    const auto index = static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
    return index < std::min(header.size(), cells.size()) ? cells[index] : "";
}

bool names_a_candidate(const std::string& cell, const fs::path& folder) {
    std::error_code ignored;
    return !cell.empty() && (fs::exists(path_from(cell, folder), ignored) ||
                             (has_candidates_ending(cell) && !contains(cell, " ")));
}

/// Two stray quotes make one sound cell of all the rows between them.
void require_no_row_within(const std::string& cell, const TableFile& table, const fs::path& folder) {
    const auto lines = split(cell, '\n');
    for (std::size_t line = 1; line < lines.size(); ++line) {
        Cells cells;
        for (const auto part : split(lines[line], table.separator))
            cells.emplace_back(trim(replace_all(std::string(part), "\"", "")));
        if (const auto name = cell_under("candidate", table.header, cells); names_a_candidate(name, folder))
            throw InputError("a cell starts with a quote, and runs on into the row of {}", name);
    }
}

BatchRow row_from(const TableFile& table, const Cells& cells, const fs::path& folder) {
    const auto& header = table.header;
    for (const auto& cell : cells) require_no_row_within(cell, table, folder);
    // A remark in the last column may well have a comma of its own.
    for (auto extra = header.size(); extra < cells.size(); ++extra) {
        if (!cells[extra].empty() && std::ranges::count(kColumns, header.back()) > 0)
            throw InputError("'{}' is in no column; put a cell that holds '{}' in quotes", cells[extra],
                             table.separator);
    }
    const auto cell = [&](std::string_view column) { return cell_under(column, header, cells); };
    BatchRow row{.name = cell("candidate"),
                 .candidate = path_from(cell("candidate"), folder),
                 .task = cell("task"),
                 .expected_part = lower_case(cell("part")),
                 .group = cell("group")};
    if (row.name.empty()) throw InputError("it names no candidate");
    if (const auto task = path_from(row.task, folder); !row.task.empty() && fs::exists(task)) row.task = task;
    if (!cell("tolerance").empty()) row.tolerance = tolerance_from(cell("tolerance"));
    if (!cell("fit").empty()) row.fit = parse_name<Fit>(word_from(cell("fit")));
    if (!cell("verdict").empty()) row.expected = parse_name<Fate>(word_from(cell("verdict")));
    return row;
}

std::vector<BatchRow> rows_of_file(const fs::path& file) {
    const auto table = TableFile::read(file, "candidate");
    const auto folder = fs::absolute(file).parent_path();
    for (const auto* column : kColumns) {
        if (std::ranges::count(table.header, column) > 1)
            throw InputError("{}: two columns are named `{}`", file.string(), column);
    }
    for (const auto& [number, cells] : table.above) {
        if (const auto name = cell_under("candidate", table.header, cells); names_a_candidate(name, folder))
            throw InputError("{}, row {}: {} is above the row that names the columns", file.string(), number,
                             name);
    }
    std::vector<BatchRow> rows;
    for (const auto& [number, cells] : table.rows) {
        if (std::ranges::equal(cells, table.header, {}, lower_case)) continue;  // where two lists were joined
        try {
            rows.push_back(row_from(table, cells, file.parent_path()));
        } catch (const InputError& error) {
            throw InputError("{}, row {}: {}", file.string(), number, error.what());
        }
    }
    return rows;
}

std::vector<BatchRow> rows_of_folder(const fs::path& folder) {
    std::vector<BatchRow> rows;
    for (fs::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
        const auto& path = entry->path();
        const bool is_project = fs::is_directory(path / "op_kernel");
        if (is_project || path.filename().string().starts_with('.')) entry.disable_recursion_pending();
        if (is_project || (entry->is_regular_file() && has_candidates_ending(path)))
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
