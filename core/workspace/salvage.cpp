#include "core/workspace/salvage.h"

#include "core/workspace/journal.h"
#include "core/workspace/migrations.h"
#include "core/workspace/tables.h"

namespace evokernel {

Salvage::Salvage(const fs::path& file, const History& history) {
    int format = 0;
    try {
        if (!fs::exists(file)) throw EnvironmentError("{} is missing", file.string());
        format = format_of(database.emplace(file), file);
        if (format == 0) throw EnvironmentError("{} is empty", file.string());
    } catch (const EnvironmentError& error) {
        unreadable = {"attempts", "baselines", "items", "merges", "updates", "steering"};
        fault = trim(error.what());
        return;
    }
    try_reading("", [&] { check_pages(*database); });
    salvage_format(format, *this, [&] { read_tables(history); });
}

Attempt Salvage::attempt(const Row& row) const {
    std::vector<Attempt> found;
    tables::read_attempts(*database, "sequence = ?", {row.sequence}, tables::into(found));
    return std::move(found.at(0));
}

/// Keeps the rows before the first that cannot be read.
void Salvage::try_reading(const std::string& table, const std::function<void()>& read) try {
    read();
} catch (const Error& error) {
    unreadable.insert(table);
    if (fault.empty()) fault = trim(error.what());
}

void Salvage::read_tables(const History& history) {
    using tables::into;
    const auto& old = *database;
    try_reading(
        "", [&] { tables::read_records(old, "SELECT record FROM problems ORDER BY rowid", into(problems)); });
    try_reading("", [&] {
        tables::read_records<Attempt>(old, "SELECT record FROM outlines", [](const Attempt&) {});
    });
    try_reading("attempts", [&] {
        old.execute("SELECT record, sequence, source FROM attempts ORDER BY sequence", {},
                    [&](const Database::Row& row) {
                        const auto attempt = tables::parse<Attempt>(old, row.text(0));
                        attempts.push_back({attempt.commit, attempt.problem, attempt.number,
                                            static_cast<std::int64_t>(row.number(1))});
                    });
    });
    try_reading("baselines", [&] {
        tables::read_records(old, "SELECT record FROM baselines ORDER BY sequence", into(baselines));
    });
    try_reading("items", [&] { tables::read_items(old, into(memory.items)); });
    for (auto& item : memory.items)
        try_reading("items", [&] { item.code = tables::read_code(old, item.id); });
    try_reading("merges", [&] { tables::read_merges(old, into(memory.merges)); });
    try_reading("updates", [&] { tables::read_updates(old, "", into(memory.updates)); });
    try_reading("steering", [&] { tables::read_steering(old, into(memory.steering)); });
    try_reading("", [&] { revocations = revocations_in(old, history); });
}

}  // namespace evokernel
