#include "core/base/terminal.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr char32_t kNoCharacter = 0x110000;

/// What steers a terminal, reorders a line, or hides in one. The joiners that scripts and emoji need are not
/// here.
constexpr std::array<std::pair<char32_t, char32_t>, 12> kUnprintable{{{0x0, 0x8},
                                                                      {0xB, 0x1F},
                                                                      {0x7F, 0x9F},
                                                                      {0x61C, 0x61C},
                                                                      {0x200B, 0x200B},
                                                                      {0x200E, 0x200F},
                                                                      {0x2028, 0x202E},
                                                                      {0x2060, 0x206F},
                                                                      {0xFEFF, 0xFEFF},
                                                                      {0xFFF9, 0xFFFB},
                                                                      {0xE0000, 0xE007F},
                                                                      {kNoCharacter, kNoCharacter}}};

struct Character {
    char32_t code = kNoCharacter;
    std::size_t bytes = 1;
};

/// A byte that starts no UTF-8 sequence is no character: some terminals obey a bare 0x9B.
Character first_of(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return {lead};
    const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
    char32_t code = lead & (0x7FU >> bytes);
    for (const char next : text.substr(1, bytes - 1)) {
        if ((next & 0xC0) != 0x80) return {};
        code = code << 6 | (next & 0x3F);
    }
    constexpr std::array<char32_t, 3> kLeast{0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < kLeast.at(bytes - 2) || code >= kNoCharacter || is_surrogate ? Character{}
                                                                               : Character{code, bytes};
}

std::string with_unprintable_as(std::string (*replacement)(char32_t), std::string_view text) {
    std::string shown;
    shown.reserve(text.size());
    while (!text.empty()) {
        const auto character = first_of(text);
        const auto has_it = [&](const auto& range) {
            return character.code >= range.first && character.code <= range.second;
        };
        if (std::ranges::any_of(kUnprintable, has_it))
            shown += replacement(character.code);
        else
            shown += text.substr(0, character.bytes);
        text.remove_prefix(character.bytes);
    }
    return shown;
}

std::string json_escape(char32_t code) {
    if (code == kNoCharacter) return "\\ufffd";
    if (code < 0x10000) return fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    return json_escape(0xD800 + ((code - 0x10000) >> 10)) + json_escape(0xDC00 + (code & 0x3FF));
}

}  // namespace

std::string printable(std::string_view text) {
    return with_unprintable_as([](char32_t) { return std::string("?"); }, text);
}

std::string printable_json(std::string_view json) { return with_unprintable_as(json_escape, json); }

void flush_output() {
    if (std::fflush(stdout) != 0) throw_system_error("write the output");
    if (std::ferror(stdout) != 0 || std::ferror(stderr) != 0)
        throw EnvironmentError("some of the output could not be written; the disk may be full");
}

}  // namespace evokernel
