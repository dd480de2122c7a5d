#include "core/backend/ascend/project/names.h"

#include <algorithm>
#include <cctype>

#include "core/backend/tokens.h"
#include "core/base/text.h"

namespace evokernel {

std::string snake_case(std::string_view type) {
    const auto is_upper = [&](std::size_t at) {
        return std::isupper(static_cast<unsigned char>(type[at])) != 0;
    };
    std::string name;
    for (std::size_t at = 0; at < type.size(); ++at) {
        const bool starts_word = at > 0 && is_upper(at) && type[at - 1] != '_' &&
                                 (!is_upper(at - 1) || (at + 1 < type.size() && !is_upper(at + 1)));
        if (starts_word) name += '_';
        name += static_cast<char>(std::tolower(static_cast<unsigned char>(type[at])));
    }
    return name;
}

const TypeNames& type_names(std::string_view torch) {
    static constexpr TypeNames kTypes[]{{"float32", "float", "DT_FLOAT", "float", "kFloat"},
                                        {"float64", "double", "DT_DOUBLE", "double", "kDouble"},
                                        {"float16", "half", "DT_FLOAT16", "float16", "kHalf"},
                                        {"bfloat16", "bfloat16_t", "DT_BF16", "bfloat16", "kBFloat16"},
                                        {"int64", "int64_t", "DT_INT64", "int64", "kLong"},
                                        {"int32", "int32_t", "DT_INT32", "int32", "kInt"},
                                        {"int16", "int16_t", "DT_INT16", "int16", "kShort"},
                                        {"int8", "int8_t", "DT_INT8", "int8", "kChar"},
                                        {"uint8", "uint8_t", "DT_UINT8", "uint8", "kByte"},
                                        {"bool", "bool", "DT_BOOL", "bool", "kBool"},
                                        {"uint16", "uint16_t", "DT_UINT16"},
                                        {"uint32", "uint32_t", "DT_UINT32"},
                                        {"uint64", "uint64_t", "DT_UINT64"},
                                        {"any other", "void", "DT_UNDEFINED"}};
    return *std::ranges::find(kTypes, std::end(kTypes) - 1, torch, &TypeNames::torch);
}

std::vector<std::string> kernel_entries(std::string_view source) {
    const auto tokens = tokenise(source);
    std::vector<std::string> names;
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
        if (at->text != "__global__") continue;
        const auto open = std::find_if(at + 1, tokens.end(), [](const Token& token) {
            return token.text == "(" && !(&token - 1)->text.starts_with("__");
        });
        if (open != tokens.end() && (open - 1)->kind == Token::Kind::Word) names.push_back((open - 1)->text);
    }
    return names;
}

std::vector<std::string> included_names(std::string_view source) {
    const auto tokens = tokenise(source);
    std::vector<std::string> names;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        if (tokens[at].text != "#" || tokens[at + 1].text != "include") continue;
        std::string spelled;
        for (auto part = at + 2; part < tokens.size() && !tokens[part].starts_line; ++part)
            spelled += tokens[part].text;
        if (spelled.size() > 2) names.push_back(spelled.substr(1, spelled.size() - 2));
    }
    return names;
}

std::vector<std::string> macro_arguments(std::string_view source, std::string_view macro) {
    const auto tokens = tokenise(source);
    std::vector<std::string> uses;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        if (tokens[at].text != macro || tokens[at + 1].text != "(") continue;
        auto& use = uses.emplace_back();
        int depth = 1;
        for (at += 2; at < tokens.size(); ++at) {
            depth += tokens[at].text == "(" ? 1 : tokens[at].text == ")" ? -1 : 0;
            if (depth == 0) break;
            use += tokens[at].text;
        }
    }
    return uses;
}

std::string operator_type(const std::string& description, const std::string& host) {
    const auto tokens = tokenise(description);
    const auto key = std::ranges::find(tokens, "\"op\"", &Token::text);
    if (tokens.end() - key > 2 && key[2].text.size() > 2)
        return identifier_from(key[2].text.substr(1, key[2].text.size() - 2));
    const auto added = macro_arguments(host, "OP_ADD");
    return added.empty() ? "operator" : identifier_from(added.front());
}

std::string as_kernel_spells(const std::string& name, std::string_view kernel) {
    const auto entries = kernel_entries(kernel);
    const auto alike = std::ranges::find(entries, replace_all(name, "_", ""),
                                         [](const auto& entry) { return replace_all(entry, "_", ""); });
    return alike == entries.end() || std::ranges::count(entries, name) > 0 ? name : *alike;
}

std::optional<std::string> unreplaced_skeleton(const ProjectFiles& files) {
    if (std::ranges::any_of(files, [](const auto& file) { return contains(file.second, "opInterface"); }))
        return std::nullopt;
    for (const auto& [file, description] : files) {
        if (!file.ends_with(".json")) continue;
        auto name = snake_case(operator_type(description, ""));
        for (const auto& [path, text] : files) {
            if (const auto own = path.starts_with("op_kernel/") ? as_kernel_spells(name, text) : name;
                own != name && path == "op_kernel/" + own + ".cpp")
                return name;
        }
    }
    return std::nullopt;
}

}  // namespace evokernel
