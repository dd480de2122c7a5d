#pragma once

#include "core/base/files.h"
#include "core/domain/memory_item.h"

namespace evokernel {

/// The most that a section of a document holds: about 400 tokens.
constexpr std::size_t kSectionBytes = 1600;

enum class DocumentForm { Markdown, Html, Text, Source };

/// By the file's extension; nothing for one that we do not know.
std::optional<DocumentForm> form_of(const fs::path& file);

/// Cuts a text into pieces of at most `limit` bytes: between paragraphs where it can, else between lines,
/// else between words. A fenced block that has to be cut is fenced again in each piece.
std::vector<std::string> cut_to_size(std::string_view text, std::size_t limit);

/// A user's document as items like `pattern`, one for each section. An id depends only on the file's name and
/// the section's content. All have one origin, which stands for the file's place without giving it away.
/// Throws InputError.
std::vector<MemoryItem> read_document(const fs::path& file, const MemoryItem& pattern);

/// Whether the user has changed a document's section since it was read.
bool is_edited_section(const MemoryItem& item);

/// A note as items like `pattern`: one, unless it is long. Throws InputError.
std::vector<MemoryItem> read_note(std::string_view text, const MemoryItem& pattern);

}  // namespace evokernel
