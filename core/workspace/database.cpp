#include "core/workspace/database.h"

#include <sqlite3.h>

#include <array>
#include <fstream>
#include <optional>

#include "core/base/error.h"
#include "core/base/overloaded.h"

namespace evokernel {
namespace {

constexpr int kBusyMilliseconds = 60000;

}  // namespace

std::string_view Database::Row::text(int column) const {
    const auto* characters = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {characters, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

double Database::Row::number(int column) const { return sqlite3_column_double(statement_, column); }

Database::Database(fs::path file, std::string advice)
    : file_(std::move(file)), advice_(std::move(advice)), connection_(nullptr, sqlite3_close_v2) {
    sqlite3* connection = nullptr;
    const int status =
        sqlite3_open_v2(file_.c_str(), &connection,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    if (status != SQLITE_OK) fail();
    sqlite3_busy_timeout(connection, kBusyMilliseconds);
}

Database Database::without_writing(const fs::path& file, std::string advice) {
    constexpr std::size_t kWriteVersion = 18;  // in the file's header; 2 is for a write-ahead log
    std::array<char, kWriteVersion + 1> header{};
    std::ifstream(file, std::ios::binary).read(header.data(), header.size());
    if (header[kWriteVersion] != 2 && !fs::exists(file.string() + "-journal"))
        return Database(file, std::move(advice));
    const TemporaryFolder aside(fs::temp_directory_path());
    const auto copy = aside.path() / "copy";
    for (const std::string suffix : {"", "-wal", "-journal"}) {
        if (fs::exists(file.string() + suffix))
            write_file(copy.string() + suffix, read_file(file.string() + suffix));
    }
    Database database(copy, std::move(advice));
    database.file_ = file;
    return database.in_memory();
}

Database Database::in_memory() const {
    Database copy(":memory:", advice_);
    copy.file_ = file_;
    auto* backup = sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
    if (backup == nullptr) copy.fail();
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE) copy.fail();
    return copy;
}

Database::Statement Database::prepare(const char* statement) const {
    if (auto idle = idle_.extract(statement)) return std::move(idle.mapped());
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), statement, -1, &prepared, nullptr) != SQLITE_OK) fail();
    return {prepared, sqlite3_finalize};
}

void Database::execute(const char* statement, const std::vector<Parameter>& parameters,
                       const std::function<void(const Row&)>& each_row) const {
    auto owner = prepare(statement);
    auto* prepared = owner.get();
    int position = 0;
    const Overloaded bind{[&](std::string_view text) {
                              return sqlite3_bind_text64(prepared, position, text.empty() ? "" : text.data(),
                                                         text.size(), nullptr, SQLITE_UTF8);
                          },
                          [&](Bytes bytes) {
                              return sqlite3_bind_blob64(prepared, position, bytes.data.data(),
                                                         bytes.data.size(), nullptr);
                          },
                          [&](std::int64_t number) { return sqlite3_bind_int64(prepared, position, number); },
                          [&](double number) { return sqlite3_bind_double(prepared, position, number); }};
    for (const auto& parameter : parameters) {
        ++position;
        if (std::visit(bind, parameter) != SQLITE_OK) fail();
    }
    for (int status = sqlite3_step(prepared); status != SQLITE_DONE; status = sqlite3_step(prepared)) {
        if (status != SQLITE_ROW) fail();
        if (each_row) each_row(Row(prepared));
    }
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
    idle_.emplace(statement, std::move(owner));
}

std::int64_t Database::integer(const char* statement, const std::vector<Parameter>& parameters) const {
    std::optional<double> first;
    execute(statement, parameters, [&](const Row& row) { first = first.value_or(row.number(0)); });
    return static_cast<std::int64_t>(first.value_or(0));
}

void Database::execute_script(const char* statements) const {
    if (sqlite3_exec(connection_.get(), statements, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

void Database::transaction(const std::function<void()>& work, Lock lock) const {
    execute(lock == Lock::AtOnce ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
        work();
        execute("COMMIT");
    } catch (...) {
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

void Database::report_damage(std::string_view cause) const {
    throw EnvironmentError("{} is damaged: {}. {}", file_.string(), cause, advice_);
}

void Database::fail() const {
    const int code = sqlite3_errcode(connection_.get());
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) report_damage(sqlite3_errmsg(connection_.get()));
    throw EnvironmentError("{}: {}", file_.string(), sqlite3_errmsg(connection_.get()));
}

}  // namespace evokernel
