#include "core/compiler/schedule/stage_key.h"

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/compiler/ir/text.h"

namespace evokernel::compiler {

void StageKey::add(const Frame& frame, Stage stage, std::size_t rows) {
    stage.name.clear();
    stage.operators.clear();
    const auto text = text_of(frame, stage, rows, "");
    const auto is_letter = [](char c) {
        return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
    };
    for (std::string_view rest = text; !rest.empty();) {
        const auto word = rest.substr(
            0, std::max<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin(), 1));
        const bool is_name = contains(word, "_") || word.starts_with("slice") || word.starts_with('k');
        shape_ += is_name ? fmt::format("@{}", numbers_.emplace(word, numbers_.size()).first->second)
                          : std::string(word);
        rest.remove_prefix(word.size());
    }
}

std::string StageKey::hash() const { return content_hash({shape_}).substr(0, 16); }

std::vector<std::string> StageKey::names() const {
    std::vector<std::string> names(numbers_.size());
    for (const auto& [name, number] : numbers_) names[number] = name;
    return names;
}

}  // namespace evokernel::compiler
