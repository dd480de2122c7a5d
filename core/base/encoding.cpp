#include "core/base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::array kUsualEncodings{"UTF-8", "GB18030", "CP1252"};

std::optional<std::string> convert(std::string_view bytes, const char* from, const char* to) {
    iconv_t converter = iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    std::string text(bytes.size() * 4, '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    const bool converted = iconv(converter, &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1);
    iconv_close(converter);
    if (!converted) return std::nullopt;
    text.resize(text.size() - out_left);
    return text;
}

std::optional<std::string> to_utf8(std::string_view bytes, const std::string& encoding) {
    return convert(bytes, encoding.c_str(), "UTF-8");
}

/// The name in a Python-style `# coding: NAME` comment on the first two lines, as a view into `text`.
std::string_view declared_encoding(std::string_view text) {
    const auto lines = split(text.substr(0, 512), '\n');
    for (std::size_t i = 0; i < std::min<std::size_t>(2, lines.size()); ++i) {
        const auto line = trim(lines[i]);
        const auto mark = std::min(line.find("coding:"), line.find("coding="));
        if (!line.starts_with('#') || mark == std::string_view::npos) continue;
        const auto name = trim(line.substr(mark + 7));
        return name.substr(0, name.find_first_of(" \t\r;"));
    }
    return {};
}

std::optional<std::string> detect_and_convert(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with(kUtf8Mark)) return to_utf8(bytes.substr(3), "UTF-8");
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
        return to_utf8(bytes, "UTF-32");
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return to_utf8(bytes, "UTF-16");
    if (bytes.size() > 1 && bytes[1] == '\0') return to_utf8(bytes, "UTF-16LE");
    if (bytes.size() > 1 && bytes[0] == '\0') return to_utf8(bytes, "UTF-16BE");
    if (const auto declared = declared_encoding(bytes); !declared.empty()) {
        if (auto text = to_utf8(bytes, replace_all(std::string(declared), "latin-", "latin"))) return text;
    }
    for (const char* encoding : kUsualEncodings) {
        if (auto text = to_utf8(bytes, encoding)) return text;
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> decode_text(std::string_view bytes) {
    auto decoded = detect_and_convert(bytes);
    if (!decoded || decoded->find('\0') != std::string::npos) return std::nullopt;
    auto text = replace_all(replace_all(std::move(*decoded), "\r\n", "\n"), "\r", "\n");
    // The text is stored and run as UTF-8, so its declaration has to follow.
    if (const auto declared = declared_encoding(text); !declared.empty()) {
        text.replace(static_cast<std::size_t>(declared.data() - text.data()), declared.size(), "utf-8");
    }
    return text;
}

std::string encode_like(std::string text, std::string_view sample) {
    if (contains(sample, "\r")) text = replace_all(std::move(text), "\n", "\r\n");
    if (sample.starts_with(kUtf8Mark)) return std::string(kUtf8Mark) + text;
    if (sample.starts_with("\xFF\xFE")) return "\xFF\xFE" + convert(text, "UTF-8", "UTF-16LE").value_or("");
    for (const char* encoding : kUsualEncodings) {
        if (to_utf8(sample, encoding)) return convert(text, "UTF-8", encoding).value_or(text);
    }
    return text;
}

}  // namespace evokernel
