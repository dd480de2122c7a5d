#pragma once

#include "core/domain/json.h"
#include "core/workspace/contents.h"
#include "core/workspace/database.h"

/// How values become rows, and rows values. The caller opens any transaction.
namespace evokernel::tables {

template <class Value>
using Each = std::function<void(Value)>;

/// A stored record that does not parse is damage.
template <class Record>
Record parse(const Database& database, std::string_view text) try {
    return from_json_text<Record>(text);
} catch (const std::exception& error) {
    database.report_damage(error.what());
}

/// Reads the records in the first column of `query`.
template <class Record>
void read_records(const Database& database, const char* query, const Each<Record>& each,
                  const std::vector<Database::Parameter>& parameters = {}) {
    database.execute(query, parameters,
                     [&](const Database::Row& row) { each(parse<Record>(database, row.text(0))); });
}

template <class Value>
Each<Value> into(std::vector<Value>& values) {
    return [&values](Value value) { values.push_back(std::move(value)); };
}

void write(const Database& database, const Problem& problem);
void write(const Database& database, const Baseline& baseline);
void write(const Database& database, const ItemSteering& steering);

/// An added item replaces any of its id, in its place.
void write(const Database& database, const MemoryChange& change);

/// An attempt that is there already is replaced, in its place. A new one goes last, at `least_sequence` or
/// later.
void write(const Database& database, const Attempt& attempt, std::int64_t least_sequence = 1);

/// Whole attempts, oldest first, of those for which the SQL `condition` holds.
void read_attempts(const Database& database, std::string_view condition,
                   const std::vector<Database::Parameter>& parameters, const Each<Attempt>& each);

/// Without their code.
void read_items(const Database& database, const Each<MemoryItem>& each);
std::string read_code(const Database& database, const std::string& item);
void read_merges(const Database& database, const Each<Merge>& each);
void read_steering(const Database& database, const Each<ItemSteering>& each);

/// The updates that count, of one item or, if `item` is empty, of all.
void read_updates(const Database& database, const std::string& item, const Each<LoggedUpdate>& each);

}  // namespace evokernel::tables
