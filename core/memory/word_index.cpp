#include "core/memory/word_index.h"

#include <sqlite3.h>

#include <cmath>
#include <memory>
#include <set>

#include "core/base/error.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

/// Of a longer query, only the rarest count.
constexpr std::size_t kMostWords = 64;

constexpr float kHeadingWeight = 2;
constexpr float kSaturation = 1.2F;    // BM25's k1
constexpr float kLengthShare = 0.75F;  // and its b
constexpr float kLeastRarity = 1e-6F;

/// The Porter stemmer of SQLite's FTS5, which takes a word's ending and its accents off.
class Porter {
public:
    Porter() {
        sqlite3* connection = nullptr;
        sqlite3_open(":memory:", &connection);
        connection_.reset(connection);
        fts5_api* api = nullptr;
        sqlite3_stmt* statement = nullptr;
        sqlite3_prepare_v2(connection, "SELECT fts5(?)", -1, &statement, nullptr);
        sqlite3_bind_pointer(statement, 1, static_cast<void*>(&api), "fts5_api_ptr", nullptr);
        sqlite3_step(statement);
        sqlite3_finalize(statement);
        void* context = nullptr;
        if (api == nullptr || api->xFindTokenizer(api, "porter", &context, &methods_) != SQLITE_OK ||
            methods_.xCreate(context, nullptr, 0, &tokenizer_) != SQLITE_OK)
            throw EnvironmentError("this SQLite was built without FTS5, which searching by words needs");
    }
    Porter(const Porter&) = delete;
    ~Porter() { methods_.xDelete(tokenizer_); }

    std::string stem(std::string_view word) const {
        const auto append = [](void* stem, int, const char* token, int size, int, int) {
            static_cast<std::string*>(stem)->append(token, static_cast<std::size_t>(size));
            return SQLITE_OK;
        };
        std::string stem;
        methods_.xTokenize(tokenizer_, &stem, FTS5_TOKENIZE_DOCUMENT, word.data(),
                           static_cast<int>(word.size()), append);
        return stem;
    }

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
    fts5_tokenizer methods_{};
    Fts5Tokenizer* tokenizer_ = nullptr;
};

bool is_filler(std::string_view word) {
    static const std::set<std::string_view> filler{
        "about", "all",  "an",   "and",   "any",   "are",  "as",    "at",   "be",   "but",    "by",
        "can",   "do",   "does", "for",   "from",  "has",  "have",  "how",  "if",   "in",     "into",
        "is",    "it",   "its",  "my",    "no",    "not",  "of",    "on",   "or",   "should", "so",
        "than",  "that", "the",  "their", "them",  "then", "there", "they", "this", "to",     "was",
        "we",    "what", "when", "where", "which", "with", "you"};
    return word.size() < 2 || filler.contains(word);
}

}  // namespace

Postings* WordIndex::postings_of(const std::string& word) {
    thread_local const Porter porter;
    const auto [known, is_new] = by_word_.try_emplace(word, nullptr);
    if (is_new && !is_filler(word)) known->second = &by_stem_[porter.stem(word)];
    return known->second;
}

void WordIndex::set(std::size_t position, const MemoryItem& item) {
    last_text_.clear();
    std::vector<std::pair<Postings*, float>> found;
    const auto find_in = [&](std::string_view text, float weight) {
        for (const auto& word : words_in(text)) {
            if (auto* postings = postings_of(word)) found.emplace_back(postings, weight);
        }
    };
    find_in(join({item.title, item.category, join(item.names, " "), join(item.tags, " ")}, " "),
            kHeadingWeight);
    find_in(item.text, 1);
    std::ranges::sort(found, {}, &std::pair<Postings*, float>::first);
    for (auto each = found.begin(); each != found.end();) {
        auto* postings = each->first;
        float count = 0;
        for (; each != found.end() && each->first == postings; ++each) count += each->second;
        postings->set(position, count);
    }
    lengths_.resize(std::max(lengths_.size(), position + 1));
    const auto length = static_cast<float>(found.size());
    total_length_ += length - std::exchange(lengths_[position], length);
}

const std::vector<float>& WordIndex::scores(const std::string& text) {
    if (text == last_text_) return scores_;
    std::set<std::pair<std::size_t, std::string>> by_count;
    for (const auto& word : words_in(text)) {
        if (const auto* postings = postings_of(word); postings != nullptr && !postings->entries.empty())
            by_count.emplace(postings->entries.size(), word);
    }
    while (by_count.size() > kMostWords) by_count.erase(std::prev(by_count.end()));

    scores_.assign(lengths_.size(), 0);
    const auto items = static_cast<float>(lengths_.size());
    const auto per_word = kLengthShare * items / static_cast<float>(total_length_);
    for (const auto& [count, word] : by_count) {
        const auto with_word = static_cast<float>(count);
        const float rarity =
            std::max(std::log((items - with_word + 0.5F) / (with_word + 0.5F)), kLeastRarity);
        for (const auto& [position, times] : postings_of(word)->entries) {
            const float damping = kSaturation * (1 - kLengthShare + per_word * lengths_[position]);
            scores_[position] += rarity * times * (kSaturation + 1) / (times + damping);
        }
    }
    last_text_ = text;
    return scores_;
}

}  // namespace evokernel
