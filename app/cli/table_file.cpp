#include "app/cli/table_file.h"

#include <csv.h>

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel::cli {
namespace {

struct Parsed {
    std::vector<TableFile::Row> rows{{1, {}}};
    bool ends_in_quotes = false;
};

Parsed parse(std::string_view text, char separator) {
    const auto add_cell = [](void* cell, std::size_t size, void* parsed) {
        const auto spaced = replace_all({static_cast<const char*>(cell), size}, "\u00A0", " ");
        static_cast<Parsed*>(parsed)->rows.back().cells.emplace_back(trim(spaced));
    };
    const auto end_row = [](int, void* parsed) {
        auto& rows = static_cast<Parsed*>(parsed)->rows;
        if (join(rows.back().cells, "").empty())
            rows.back() = {rows.back().number + 1, {}};
        else
            rows.push_back({rows.back().number + 1, {}});
    };
    Parsed parsed;
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, static_cast<unsigned char>(separator));
    csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &parsed);
    // Only now strict, so that a quote in the middle of a cell is part of it.
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    parsed.ends_in_quotes = csv_fini(&parser, add_cell, end_row, &parsed) != 0;
    csv_free(&parser);
    return parsed;
}

}  // namespace

TableFile TableFile::read(const fs::path& file, std::string_view column) {
    const auto text = read_text_file(file) + "\n";
    TableFile table;
    std::optional<std::size_t> unclosed;
    for (const char separator : {',', ';', '\t', '|'}) {
        auto [rows, ends_in_quotes] = parse(text, separator);
        const auto last = rows.back().number;
        rows.pop_back();
        const auto header = std::ranges::find_if(rows, [&](const Row& row) {
            return std::ranges::any_of(row.cells,
                                       [&](const auto& cell) { return lower_case(cell) == column; });
        });
        if (header == rows.end() || header->cells.size() <= table.header.size()) continue;
        table = {separator, {rows.begin(), header}, header->cells, {header + 1, rows.end()}};
        unclosed = ends_in_quotes ? std::optional(last) : std::nullopt;
    }
    if (table.header.empty()) {
        throw InputError("{}: a list needs a row that names its columns, and one must be `{}`", file.string(),
                         column);
    }
    if (unclosed) {
        throw InputError("{}, row {}: a cell starts with a quote, and does not end with one", file.string(),
                         *unclosed);
    }
    for (auto& name : table.header) name = lower_case(name);
    return table;
}

}  // namespace evokernel::cli
