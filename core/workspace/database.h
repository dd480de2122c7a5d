#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/base/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace evokernel {

/// An SQLite connection. Values are always bound, never spliced into a statement.
class Database {
public:
    struct Bytes {
        std::string_view data;
    };
    using Parameter = std::variant<std::string_view, std::int64_t, double, Bytes>;

    enum class Lock { OnFirstWrite, AtOnce };

    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
        std::string_view text(int column) const;  ///< or bytes
        double number(int column) const;

    private:
        sqlite3_stmt* statement_;
    };

    /// `advice` ends every report of damage.
    explicit Database(fs::path file, std::string advice = "");

    /// For a file in a folder that cannot be written. If SQLite would have to write to read it, this is a
    /// copy.
    static Database without_writing(const fs::path& file, std::string advice);

    /// A copy that lives in memory, so that changing it leaves the file alone.
    Database in_memory() const;

    void execute(const char* statement, const std::vector<Parameter>& parameters = {},
                 const std::function<void(const Row&)>& each_row = {}) const;
    void execute_script(const char* statements) const;

    /// The first column of the first row, or 0.
    std::int64_t integer(const char* statement, const std::vector<Parameter>& parameters = {}) const;

    [[noreturn]] void report_damage(std::string_view cause) const;

    /// Everything that `work` writes is stored, or nothing. What it reads is from one moment.
    void transaction(const std::function<void()>& work, Lock lock = Lock::OnFirstWrite) const;

private:
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    Statement prepare(const char* statement) const;
    [[noreturn]] void fail() const;

    fs::path file_;
    std::string advice_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    mutable std::unordered_map<std::string, Statement> idle_;  ///< prepared, for their next use
};

}  // namespace evokernel
