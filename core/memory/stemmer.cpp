#include "core/memory/stemmer.h"

#include <sqlite3.h>

#include <memory>

#include "core/base/error.h"

namespace evokernel {
namespace {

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

}  // namespace

std::string stem_of(std::string_view word) {
    thread_local const Porter porter;
    return porter.stem(word);
}

}  // namespace evokernel
