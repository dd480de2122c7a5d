#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/project/layout.h"
#include "core/backend/tokens.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

/// One thing that callers rely on, such as `Input("x")`, with the types and kinds that its statement names.
struct OperandDeclaration {
    std::string name;
    std::set<std::string> words;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

std::vector<OperandDeclaration> declarations_in(const ProjectFiles& files) {
    std::vector<OperandDeclaration> declared;
    for (const auto& [path, text] : files) {
        if (contains(path, "op_kernel/") || !is_cpp(path)) continue;
        const auto tokens = tokenise(text);
        bool is_open = false;
        for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
            const auto& word = tokens[at].text;
            const bool names_part = is_one_of(word, {"Input", "Output", "Attr", "def"}) &&
                                    tokens[at + 2].kind == Token::Kind::Literal;
            if ((names_part || word == "OP_ADD") && tokens[at + 1].text == "(") {
                declared.push_back({fmt::format("{}({})", word, tokens[at + 2].text)});
                is_open = true;
            }
            is_open = is_open && word != ";";
            if (is_open &&
                (word.starts_with("DT_") || word.starts_with("FORMAT_") ||
                 is_one_of(word, {"REQUIRED", "OPTIONAL", "DYNAMIC", "Int", "Float", "Bool", "String"})))
                declared.back().words.insert(word);
        }
    }
    return declared;
}

std::string names_in(const std::vector<OperandDeclaration>& declared) {
    std::vector<std::string> names(declared.size());
    std::ranges::transform(declared, names.begin(), &OperandDeclaration::name);
    return join(names, ", ");
}

std::string change_of_signature(const ProjectFiles& original, const ProjectFiles& changed) {
    const auto before = declarations_in(original);
    const auto after = declarations_in(changed);
    if (names_in(before) != names_in(after))
        return fmt::format("it declares {}, and the original {}", names_in(after), names_in(before));
    for (std::size_t i = 0; i < before.size(); ++i) {
        for (const auto& word : before[i].words) {
            if (!after[i].words.contains(word)) return fmt::format("{} has lost {}", before[i].name, word);
        }
    }
    return "";
}

std::string change_of_layout(const ProjectFiles& original, const ProjectFiles& changed) {
    std::set<fs::path> folders;
    for (const auto& [path, text] : original) {
        if (!changed.contains(path)) return path + " is missing";
        folders.insert(fs::path(path).parent_path());
    }
    for (const auto& [path, text] : changed) {
        if (!folders.contains(fs::path(path).parent_path())) return path + " is in none of its folders";
    }
    return "";
}

}  // namespace

std::string departure_from_project(const Source& original, const Source& changed) {
    if (original.project() == nullptr) return "";
    const auto before = original.project()->files();
    const auto after = changed.project() != nullptr ? changed.project()->files() : ProjectFiles();
    if (const auto change = change_of_layout(before, after); !change.empty())
        return fmt::format("the project's layout must stay as it is, but {}. Edit its files by their paths",
                           change);
    if (const auto change = change_of_signature(before, after); !change.empty())
        return "the operator's signature must stay as it is, but " + change;
    return "";
}

}  // namespace evokernel
