#include "core/base/text.h"

#include <gmock/gmock.h>

#include "core/base/encoding.h"
#include "core/base/error.h"
#include "core/base/terminal.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using namespace std::string_view_literals;
using ::testing::HasSubstr;

TEST(Encoding, EveryOrdinaryFormGivesTheSameText) {
    for (const auto bytes : {"# é\nx\n"sv, "# é\r\nx\r\n"sv, "# é\rx\r"sv, "\xEF\xBB\xBF# é\nx\n"sv,
                             "\xFF\xFE#\0 \0\xE9\0\n\0x\0\n\0"sv, "\xFE\xFF\0#\0 \0\xE9\0\n\0x\0\n"sv,
                             "#\0 \0\xE9\0\n\0x\0\n\0"sv}) {
        EXPECT_EQ(decode_text(bytes), "# é\nx\n");
    }
}

TEST(Encoding, ChineseIsReadWithOrWithoutADeclaration) {
    EXPECT_EQ(decode_text("# -*- coding: gbk -*-\n# \xD6\xD0\xCE\xC4\n"),
              "# -*- coding: utf-8 -*-\n# 中文\n");
    EXPECT_EQ(decode_text("// \xD6\xD0\xCE\xC4\n"), "// 中文\n");
}

TEST(Encoding, ARemarkIsReadAloneAndInASourceFile) {
    const std::string source =
        "#include <cstdint>\n\n// Adds one to each element of the row.\nvoid add(float* row);\n";
    const std::vector<std::pair<std::string, std::string>> remarks{
        {"Don’t use the naïve loop: it’s 5 µs slower.",
         "Don\222t use the na\357ve loop: it\222s 5 \265s slower."},
        {"Die Größe der Blöcke prüfen.", "Die Gr\366\337e der Bl\366cke pr\374fen."},
        {"每个核处理一行", "\303\277\270\366\272\313\264\246\300\355\322\273\320\320"},
        {"每個核心處理一行", "\250C\255\323\256\326\244\337\263B\262z\244@\246\346"},
        {"キューを初期化する", "\203L\203\205\201[\202\360\217\211\212\372\211\273\202\267\202\351"},
        {"각 코어가 한 행을 처리한다",
         "\260\242 \304\332\276\356\260\241 \307\321 \307\340\300\273 \303\263\270\256\307\321\264\331"},
        {"5 µs", "5 \302\265s"},
        {"it’s", "it\342\200\231s"},
    };
    for (const auto& [text, bytes] : remarks) {
        EXPECT_EQ(decode_text(bytes), text);
        const auto saved = fmt::format("{}// {}\r\n", replace_all(source, "\n", "\r\n"), bytes);
        EXPECT_EQ(decode_text(saved), fmt::format("{}// {}\n", source, text));
        EXPECT_EQ(encode_like(decode_text(saved).value_or(""), saved), saved);
    }
    EXPECT_EQ(decode_text("\320\340\347\354\345\360 \341\353\356\352\340 \344\356\353\346\345\355 "
                          "\341\373\362\374 \352\360\340\362\345\355 32"),
              "Размер блока должен быть кратен 32");
}

TEST(Encoding, WhatCannotBeToldIsRefusedForThatCause) {
    EXPECT_THAT(decode_text("\327\242\312\315").error(), HasSubstr("encoding cannot be told"));
    EXPECT_EQ(decode_text("# coding: gbk\012# \327\242\312\315"), "# coding: utf-8\n# 注释");
}

TEST(Encoding, ADeclarationThatIsStaleOrIsNoneDoesNoHarm) {
    EXPECT_EQ(decode_text("# coding: gbk\n# 注释"), "# coding: utf-8\n# 注释");
    EXPECT_EQ(decode_text("# coding: utf-8\012# \326\320\316\304"), "# coding: utf-8\n# 中文");
    EXPECT_EQ(decode_text("# Positional encoding: rotary\n"), "# Positional encoding: rotary\n");
}

TEST(TextFiles, BinaryAndOversizedFilesAreRefused) {
    const auto folder = scratch_folder();
    const auto file = folder.path() / "kernel.cpp";
    write_file(file, "\177ELF\2\1\1\0\0\0"sv);
    EXPECT_THAT(message_of<InputError>([&] { read_text_file(file); }), HasSubstr("not a text file"));
    fs::resize_file(file, kTextFileLimit * 2);
    EXPECT_THAT(message_of<InputError>([&] { read_text_file(file); }), HasSubstr("the limit is 4.0 MiB"));
}

TEST(Text, CannotSteerATerminal) {
    EXPECT_EQ(printable("a\x1b[2J\tb\n"), "a?[2J\tb\n");
    for (const std::string steering :
         {"\u009b", "\u0085", "\u061c", "\u200f", "\u2028", "\u2060", "\U000e0041", "\x9b"})
        EXPECT_EQ(printable("a" + steering + "b"), "a?b");
    EXPECT_EQ(printable("\u202eab\u202c \u2067c\u2069"), "?ab? ?c?");
    EXPECT_EQ(printable("\xc0\x9b \xe2\x80"), "?? ??");
    const std::string plain = "Größe 算子 שלום \u00a0\U0001f469\u200d\U0001f4bb";
    EXPECT_EQ(printable(plain), plain);
    EXPECT_EQ(printable_json("\"é\u009b\x7f\U000e0041\""), R"("é\u009b\u007f\udb40\udc41")");
}

TEST(Text, IsNotCutInsideACharacter) { EXPECT_EQ(abridge("aé", 2), "a\n[2 more bytes left out]"); }

TEST(Text, DurationsHaveThreeDigits) {
    EXPECT_EQ(format_duration(7.123), "7.12 us");
    EXPECT_EQ(format_duration(15300), "15.3 ms");
    EXPECT_EQ(format_duration(2.1e6), "2.10 s");
}

}  // namespace
}  // namespace evokernel::testing
