#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>

#include "core/base/files.h"

namespace evokernel {

/// Turns a text file's bytes into UTF-8 with Unix line ends, or says why that cannot be done. ICU tells the
/// encoding, unless a `coding:` line or the caller has `declared` one.
tl::expected<std::string, std::string> decode_text(std::string_view bytes, std::string_view declared = {});

/// The bytes of a user's file. Throws InputError, before reading any, if there are over `limit`.
std::string read_at_most(const fs::path& file, std::uintmax_t limit);

/// The bytes of `text` in the encoding and line ends of the file `sample`, or in UTF-8 where that cannot be.
std::string encode_like(std::string text, std::string_view sample);

}  // namespace evokernel
