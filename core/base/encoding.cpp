#include "core/base/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kRecognised =
    " UTF-8 UTF-16LE UTF-16BE UTF-32LE UTF-32BE GB18030 Big5 Shift_JIS EUC-KR windows-1251 windows-1252 "
    "ISO-8859-1 ";
constexpr int kNoEvidence = 10;  // ICU's confidence in an encoding that the bytes merely do not contradict

/// What to show ICU, which reads only the start of a text and judges none under ten characters. A source file
/// is nearly all ASCII, so its other lines come first, and several times if they are short.
std::string sample_of(std::string_view bytes) {
    constexpr std::size_t kMostBytes = 64 << 10;
    constexpr std::size_t kLeastTelling = 200;
    constexpr std::size_t kLeadBytes = 200;
    constexpr std::size_t kContextBytes = 1024;
    const auto is_telling = [](char c) { return static_cast<signed char>(c) <= 0; };
    std::string lines;
    for (auto rest = bytes; !rest.empty() && lines.size() < kMostBytes;) {
        const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
        const auto first = static_cast<std::size_t>(std::ranges::find_if(line, is_telling) - line.begin());
        if (first < line.size()) lines += line.substr(first - std::min(first, kLeadBytes), kMostBytes);
        rest.remove_prefix(line.size());
    }
    if (lines.empty() || lines.size() >= kMostBytes) return lines;
    const auto telling = static_cast<std::size_t>(std::ranges::count_if(lines, is_telling));
    std::string sample;
    for (std::size_t shown = 0; shown < kLeastTelling && sample.size() < kMostBytes; shown += telling)
        sample += lines;
    return sample.append(bytes.substr(0, kContextBytes));
}

/// Empty if ICU cannot tell.
std::string detected_encoding(std::string_view bytes) {
    const auto sample = sample_of(bytes);
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()), &status);
    std::int32_t count = 0;
    const auto** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (const auto* match : std::span(matches, static_cast<std::size_t>(count))) {
        const auto* name = ucsdet_getName(match, &status);
        if (contains(kRecognised, fmt::format(" {} ", name)))
            return ucsdet_getConfidence(match, &status) > kNoEvidence ? name : "";
    }
    return "";
}

bool is_encoding(std::string_view name) {
    UErrorCode status = U_ZERO_ERROR;
    return !name.empty() && ucnv_countAliases(std::string(name).c_str(), &status) > 0;
}

/// The name in a Python-style `# coding: NAME` comment on the first two lines, as a view into `text`.
std::string_view coding_line_of(std::string_view text) {
    const auto lines = split(text.substr(0, 512), '\n');
    for (std::size_t i = 0; i < std::min<std::size_t>(2, lines.size()); ++i) {
        const auto line = trim(lines[i]);
        const auto mark = std::min(line.find("coding:"), line.find("coding="));
        if (!line.starts_with('#') || mark == std::string_view::npos) continue;
        const auto rest = trim(line.substr(mark + 7));
        if (const auto name = rest.substr(0, rest.find_first_of(" \t\r;")); is_encoding(name)) return name;
    }
    return {};
}

void set_coding_line(std::string& text, std::string_view name) {
    if (const auto old = coding_line_of(text); !old.empty())
        text.replace(static_cast<std::size_t>(old.data() - text.data()), old.size(), name);
}

/// Editors save a file in another encoding and leave its declaration, so one counts only between the older
/// encodings, which are the hard ones to tell apart.
std::string encoding_of(std::string_view bytes, std::string_view declared) {
    // As browsers have it, since each is used for its superset.
    static const std::map<std::string, std::string> supersets{
        {"iso-8859-1", "windows-1252"}, {"gb2312", "GB18030"}, {"gbk", "GB18030"}};
    auto name = lower_case(detected_encoding(bytes));
    declared = is_encoding(declared) ? declared : coding_line_of(bytes);
    if (!name.starts_with("utf") && !declared.empty() && !lower_case(declared).starts_with("utf"))
        name = lower_case(declared);
    return supersets.contains(name) ? supersets.at(name) : name;
}

std::optional<std::string> convert(std::string_view bytes, const std::string& from, const std::string& to) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer reader(ucnv_open(from.c_str(), &status));
    const icu::LocalUConverterPointer writer(ucnv_open(to.c_str(), &status));
    ucnv_setToUCallBack(reader.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    ucnv_setFromUCallBack(writer.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (bytes.empty()) return "";
    std::string text((bytes.size() + 1) * (from == "utf-8" && to == from ? 1 : 4), '\0');
    const char* in = bytes.data();
    char* out = text.data();
    ucnv_convertEx(writer.getAlias(), reader.getAlias(), &out, out + text.size(), &in, in + bytes.size(),
                   nullptr, nullptr, nullptr, nullptr, UBool{1}, UBool{1}, &status);
    if (U_FAILURE(status) != 0) return std::nullopt;
    text.resize(static_cast<std::size_t>(out - text.data()));
    return text;
}

}  // namespace

tl::expected<std::string, std::string> decode_text(std::string_view bytes, std::string_view declared) {
    const auto encoding = encoding_of(bytes, declared);
    auto text = encoding.empty() ? std::nullopt : convert(bytes, encoding, "utf-8");
    if ((text ? std::string_view(*text) : bytes).find('\0') != std::string_view::npos)
        return tl::unexpected<std::string>("this is not a text file");
    if (!text)
        return tl::unexpected<std::string>("its encoding cannot be told from its bytes; save it as UTF-8");
    if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
    if (contains(*text, "\r")) text = replace_all(replace_all(std::move(*text), "\r\n", "\n"), "\r", "\n");
    set_coding_line(*text, "utf-8");  // it is stored and run as that
    return std::move(*text);
}

std::string read_at_most(const fs::path& file, std::uintmax_t limit) {
    std::error_code failure;
    const auto size = fs::file_size(file, failure);
    if (failure) throw InputError("{}: {}", file.string(), failure.message());
    if (size > limit) {
        throw InputError("{}: the file is {}, and the limit is {}", file.string(),
                         format_bytes(static_cast<std::int64_t>(size)),
                         format_bytes(static_cast<std::int64_t>(limit)));
    }
    return read_file(file);
}

std::string read_text_file(const fs::path& file) {
    auto text = decode_text(read_at_most(file, kTextFileLimit));
    if (!text) throw InputError("{}: {}", file.string(), text.error());
    return std::move(*text);
}

std::string encode_like(std::string text, std::string_view sample) {
    const auto encoding = encoding_of(sample, {});
    const auto original = convert(sample, encoding, "utf-8").value_or("");
    if (contains(original, "\r")) text = replace_all(std::move(text), "\n", "\r\n");
    auto alike = text;
    if (const auto name = coding_line_of(original); !name.empty()) set_coding_line(alike, name);
    if (original.starts_with(kByteOrderMark)) alike.insert(0, kByteOrderMark);
    return convert(alike, "utf-8", encoding).value_or(text);
}

}  // namespace evokernel
