#include "core/memory/words.h"

#include <algorithm>

#include "core/base/text.h"

namespace evokernel {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_part(char c) { return is_upper(c) || is_lower(c) || is_digit(c) || c == '_'; }

/// The UTF-8 character that `text` starts with.
std::string_view first_character(std::string_view text) {
    std::size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
    return text.substr(0, length);
}

bool is_ideograph(std::string_view character) {
    return character.size() == 3 && character >= "\u3040" && character < "\uD7B0";
}

/// Accented Latin, Greek and Cyrillic letters take two bytes.
bool is_word_part(std::string_view character) {
    return is_name_part(character[0]) || (character.size() == 2 && character >= "\u00C0");
}

void add_with_parts(std::string_view name, std::vector<std::string>& words) {
    if (std::ranges::none_of(name, [](char c) { return is_upper(c) || c == '_'; })) {
        words.emplace_back(name);
        return;
    }
    std::string spaced;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (i > 0 && is_upper(name[i]) && is_lower(name[i - 1])) spaced += '_';
        spaced += name[i];
    }
    auto parts = split(spaced, '_');
    std::erase(parts, "");
    if (parts.size() > 1) words.push_back(replace_all(lower_case(name), "_", ""));
    for (const auto part : parts) words.push_back(lower_case(part));
}

}  // namespace

std::vector<std::string_view> identifiers_in(std::string_view text) {
    std::vector<std::string_view> names;
    for (std::size_t start = 0; start < text.size();) {
        auto end = start;
        while (end < text.size() && is_name_part(text[end])) ++end;
        if (end > start && !is_digit(text[start])) names.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return names;
}

std::vector<std::string_view> quoted_identifiers_in(std::string_view text) {
    std::vector<std::string_view> names;
    for (const auto& [opening, closing] :
         {std::pair<std::string_view, std::string_view>{"`", "`"}, {"'", "'"}, {"‘", "’"}}) {
        for (auto start = text.find(opening); start != std::string_view::npos;
             start = text.find(opening, start + 1)) {
            if (start > 0 && is_name_part(text[start - 1])) continue;  // an apostrophe
            const auto end = text.find(closing, start + 1);
            if (end == std::string_view::npos) break;
            std::ranges::copy(identifiers_in(text.substr(start, end - start)), std::back_inserter(names));
            start = end;
        }
    }
    return names;
}

std::vector<std::string> words_in(std::string_view text) {
    std::vector<std::string> words;
    while (!text.empty()) {
        std::size_t length = 0;
        while (length < text.size() && is_name_part(text[length])) ++length;
        while (length < text.size() && is_word_part(first_character(text.substr(length))))
            length += first_character(text.substr(length)).size();
        if (length > 0) {
            add_with_parts(text.substr(0, length), words);
        } else {
            length = first_character(text).size();
            const auto next = first_character(text.substr(length));
            if (is_ideograph(text.substr(0, length)) && is_ideograph(next))
                words.emplace_back(text.substr(0, length + next.size()));
        }
        text.remove_prefix(length);
    }
    return words;
}

}  // namespace evokernel
