#include "core/base/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/text.h"

namespace evokernel {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        auto diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

std::string nearest_name(std::string_view written, const std::vector<std::string>& names) {
    const auto nearest = std::ranges::min_element(names, {}, [&](const std::string& name) {
        return edit_distance(lower_case(written), lower_case(name));
    });
    return nearest == names.end() ? "" : *nearest;
}

}  // namespace evokernel
