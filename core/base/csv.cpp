#include "core/base/csv.h"

#include "core/base/text.h"

namespace evokernel {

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
