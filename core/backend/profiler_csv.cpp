#include "core/backend/profiler_csv.h"

#include <charconv>
#include <cmath>

#include "core/base/text.h"

namespace evokernel {

std::vector<CsvRow> readings_in(std::string_view csv, std::string_view column) {
    const auto lines = parse_csv(csv);
    std::vector<CsvRow> readings;
    for (std::size_t line = 1; line < lines.size(); ++line) {
        CsvRow reading;
        for (std::size_t i = 0; i < std::min(lines[0].size(), lines[line].size()); ++i) {
            const auto cell = replace_all(lines[line][i], ",", "");
            double number = 0;
            if (std::from_chars(cell.data(), cell.data() + cell.size(), number).ec == std::errc() &&
                std::isfinite(number))
                reading[lines[0][i]] = number;
        }
        if (reading.contains(column)) readings.push_back(std::move(reading));
    }
    return readings;
}

std::vector<Cells> parse_csv(std::string_view text) {
    std::vector<Cells> lines{{""}};
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (is_quoted && text.substr(at, 2) == "\"\"")
            lines.back().back() += text[++at];
        else if (c == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && c == ',')
            lines.back().emplace_back();
        else if (!is_quoted && c == '\n')
            lines.push_back({""});
        else
            lines.back().back() += c;
    }
    for (auto& cells : lines) {
        for (auto& cell : cells) cell = std::string(trim(cell));
    }
    return lines;
}

}  // namespace evokernel
