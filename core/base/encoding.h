#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace evokernel {

/// Turns a text file's bytes into UTF-8 with Unix line ends; nothing if they are not text.
/// Follows a byte-order mark or a `coding:` line, then tries UTF-8, GB18030 and Windows-1252.
std::optional<std::string> decode_text(std::string_view bytes);

/// The bytes of `text` in the encoding and line ends of the file `sample`, or in UTF-8 where that cannot be.
std::string encode_like(std::string text, std::string_view sample);

}  // namespace evokernel
