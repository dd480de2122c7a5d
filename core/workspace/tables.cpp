#include "core/workspace/tables.h"

#include <nlohmann/json.hpp>

#include "core/workspace/outline.h"

namespace evokernel::tables {
namespace {

constexpr std::string_view kSeparator = "\x1f";

/// Fields at their defaults come back by themselves, and reading them is most of the time that opening takes.
void drop_defaults(Json& object, const Json& defaults) {
    for (const auto& [key, usual] : defaults.items()) {
        const auto field = object.find(key);
        if (field == object.end()) continue;
        if (*field == usual)
            object.erase(field);
        else if (field->is_object() && usual.is_object())
            drop_defaults(*field, usual);
    }
}

template <class Record>
std::string brief_text(const Record& record) {
    static const Json defaults = encode(Record{});
    auto object = encode(record);
    drop_defaults(object, defaults);
    return object.empty() ? "" : dump(object);
}

std::vector<std::string> list_from(std::string_view column) {
    const auto parts = split(column, kSeparator.front());
    return {parts.begin(), parts.end()};
}

/// Takes a list out of its record, unless a column would not give it back as it is.
std::string take_list(std::vector<std::string>& list) {
    auto column = join(list, kSeparator);
    if (list_from(column) != list) return "";
    list.clear();
    return column;
}

/// The fields that every item has are columns, since parsing them as JSON takes several times as long.
void write_item(const Database& database, MemoryItem item) {
    const auto take = [](std::string& field) { return std::exchange(field, ""); };
    const auto kind = name_of(std::exchange(item.kind, MemoryItem{}.kind));
    const std::array texts{take(item.id),    take_list(item.targets), take_list(item.tags),
                           take(item.title), take(item.text),         take(item.origin),
                           take(item.task),  take(item.author),       take(item.code)};
    const auto rest = brief_text(item);
    std::vector<Database::Parameter> parameters(texts.begin(), texts.end());
    parameters.insert(parameters.end(), {kind, rest});
    // A trace's code is its attempt's kernel, which is kept once.
    database.execute(
        "INSERT OR REPLACE INTO items (sequence, id, targets, tags, title, text, origin, task, author, code, "
        "kind, rest) "
        "VALUES ((SELECT sequence FROM items WHERE id = ?1), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, "
        "nullif(?9, (SELECT source FROM attempts WHERE git_commit = ?6)), ?10, ?11)",
        parameters);
}

}  // namespace

void write(const Database& database, const Problem& problem) {
    database.execute("INSERT INTO problems (id, record) VALUES (?, ?)", {problem.id, to_json_text(problem)});
}

void write(const Database& database, const Baseline& baseline) {
    database.execute("INSERT INTO baselines (record) VALUES (?)", {to_json_text(baseline)});
}

void write(const Database& database, const ItemSteering& steering) {
    const auto& [state, reach] = steering.rule;
    database.execute("DELETE FROM steering WHERE item = ? AND ? IN ('', task) AND ? IN ('', target)",
                     {steering.item, reach.task, reach.target});
    database.execute("INSERT INTO steering (item, state, task, target) VALUES (?, ?, ?, ?)",
                     {steering.item, name_of(state), reach.task, reach.target});
}

void write(const Database& database, const MemoryChange& change) {
    for (const auto& item : change.removed) {
        database.execute("DELETE FROM items WHERE id = ?", {item});
        database.execute("DELETE FROM merges WHERE item = ?", {item});
        database.execute("DELETE FROM steering WHERE item = ?", {item});
    }
    for (const auto& item : change.added) write_item(database, item);

    for (const auto& [into, item] : change.merged)
        database.execute("INSERT INTO merges (item, record) VALUES (?, ?)", {into, to_json_text(item)});
    for (const auto& [commit, update] : change.updates) {
        database.execute(
            "INSERT INTO value_updates (git_commit, item, stage, target, reward, rate, is_visit, evidence) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            {commit, update.item, name_of(update.stage), update.target, update.reward, update.rate,
             std::int64_t{update.is_visit}, update.evidence ? to_json_text(*update.evidence) : ""});
    }
}

void write(const Database& database, const Attempt& attempt, std::int64_t least_sequence) {
    auto record = encode(attempt);
    record["candidate"].erase("source");
    database.execute(
        "INSERT INTO attempts (git_commit, problem, record, source, sequence) "
        "VALUES (?, ?, ?, ?, max(?, (SELECT coalesce(max(sequence), 0) + 1 FROM attempts))) "
        "ON CONFLICT (git_commit) DO UPDATE SET record = excluded.record, source = excluded.source",
        {attempt.commit, attempt.problem, dump(record), attempt.candidate.source.text(), least_sequence});
    const auto sequence =
        database.integer("SELECT sequence FROM attempts WHERE git_commit = ?", {attempt.commit});
    database.execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)",
                     {sequence, brief_text(outline_of(attempt))});
    database.execute("DELETE FROM refining_rewards WHERE sequence = ?", {sequence});
    if (sets_reward_scale(attempt))
        database.execute("INSERT INTO refining_rewards VALUES (?, ?, ?)",
                         {sequence, attempt.target, attempt.reward->raw});
}

void read_attempts(const Database& database, std::string_view condition,
                   const std::vector<Database::Parameter>& parameters, const Each<Attempt>& each) {
    const auto query =
        fmt::format("SELECT record, source FROM attempts WHERE {} ORDER BY sequence", condition);
    database.execute(query.c_str(), parameters, [&](const Database::Row& row) {
        auto attempt = parse<Attempt>(database, row.text(0));
        attempt.candidate.source = Source::from_text(std::string(row.text(1)));
        each(std::move(attempt));
    });
}

void read_items(const Database& database, const Each<MemoryItem>& each) {
    database.execute(
        "SELECT rest, id, kind, targets, tags, title, text, origin, task, author FROM items ORDER BY "
        "sequence",
        {}, [&](const Database::Row& row) {
            auto item = row.text(0).empty() ? MemoryItem{} : parse<MemoryItem>(database, row.text(0));
            item.id = row.text(1);
            item.kind = parse_name<ItemKind>(row.text(2));
            if (item.targets.empty()) item.targets = list_from(row.text(3));
            if (item.tags.empty()) item.tags = list_from(row.text(4));
            item.title = row.text(5);
            item.text = row.text(6);
            item.origin = row.text(7);
            item.task = row.text(8);
            item.author = row.text(9);
            each(std::move(item));
        });
}

std::string read_code(const Database& database, const std::string& item) {
    std::string code;
    database.execute(
        "SELECT coalesce(code, (SELECT source FROM attempts WHERE git_commit = origin)) FROM items WHERE id "
        "= ?",
        {item}, [&](const Database::Row& row) { code = row.text(0); });
    return code;
}

void read_merges(const Database& database, const Each<Merge>& each) {
    database.execute("SELECT item, record FROM merges ORDER BY sequence", {}, [&](const Database::Row& row) {
        each({std::string(row.text(0)), parse<MemoryItem>(database, row.text(1))});
    });
}

void read_steering(const Database& database, const Each<ItemSteering>& each) {
    database.execute(
        "SELECT item, state, task, target FROM steering ORDER BY sequence", {},
        [&](const Database::Row& row) {
            each({std::string(row.text(0)),
                  {parse_name<Steering>(row.text(1)), {std::string(row.text(2)), std::string(row.text(3))}}});
        });
}

void read_updates(const Database& database, const std::string& item, const Each<LoggedUpdate>& each) {
    const auto query = fmt::format(
        "SELECT git_commit, item, stage, target, reward, rate, is_visit, evidence FROM value_updates "
        "WHERE {} = ? AND git_commit NOT IN withdrawn_rewards ORDER BY sequence",
        item.empty() ? "''" : "item");
    database.execute(query.c_str(), {item}, [&](const Database::Row& row) {
        each({std::string(row.text(0)),
              {std::string(row.text(1)), parse_name<Stage>(row.text(2)), std::string(row.text(3)),
               row.number(4), row.number(5), row.number(6) != 0,
               row.text(7).empty() ? std::nullopt : std::optional(parse<Evidence>(database, row.text(7)))}});
    });
}

}  // namespace evokernel::tables
