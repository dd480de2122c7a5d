#pragma once

#include <unordered_map>

#include "core/domain/memory_item.h"
#include "core/memory/postings.h"

namespace evokernel {

/// Full-text search over the items' stems.  FTS5's own index is too slow to build for each command.
class WordIndex {
public:
    /// An item that is set again may only have gained words.
    void set(std::size_t position, const MemoryItem& item);

    /// Each item's BM25 score for the words of `text`, by position; 0 if it has none of them.
    const std::vector<float>& scores(const std::string& text);

private:
    /// The items with the stem of `word`; null if it says nothing about its text.
    Postings* postings_of(const std::string& word);

    std::unordered_map<std::string, Postings> by_stem_;
    std::unordered_map<std::string, Postings*> by_word_;
    std::vector<float> lengths_;  ///< in words
    double total_length_ = 0;
    std::string last_text_;  ///< one retrieval asks the same for each of its quotas
    std::vector<float> scores_;
};

}  // namespace evokernel
