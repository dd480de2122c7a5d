#include "core/workspace/journal.h"

#include <nlohmann/json.hpp>

#include <charconv>

#include "core/domain/json.h"
#include "core/workspace/attempt_commit.h"
#include "core/workspace/tables.h"

namespace evokernel {
namespace {

const std::string kEntries = "refs/evokernel/journal/";
const std::string kRevokedTags = "revoked/";
constexpr std::string_view kRevokedAfter = "Revoked after attempt ";

std::string text_of(const JournalEntry& entry) {
    Json file{{"after", entry.after}, {"whole", entry.is_whole}};
    for (const auto& problem : entry.problems) file["problems"].push_back(encode(problem));
    for (const auto& baseline : entry.baselines) file["baselines"].push_back(encode(baseline));
    for (const auto& item : entry.memory.added) {
        auto stored = encode(item);
        if (entry.with_kernel.contains(item.id)) stored.erase("code");
        file["added"].push_back(std::move(stored));
    }
    for (const auto& [into, item] : entry.memory.merged)
        file["merged"].push_back({{"into", into}, {"item", encode(item)}});
    for (const auto& item : entry.memory.removed) file["removed"].push_back(item);
    for (const auto& [commit, update] : entry.memory.updates)
        file["updates"].push_back({{"commit", commit}, {"update", encode(update)}});
    for (const auto& [item, rule] : entry.steering)
        file["steering"].push_back({{"item", item},
                                    {"state", name_of(rule.state)},
                                    {"task", rule.reach.task},
                                    {"target", rule.reach.target}});
    for (const auto& [commit, reason, last_misled] : entry.revocations)
        file["revocations"].push_back({{"commit", commit}, {"reason", reason}, {"last_misled", last_misled}});
    return dump(file) + "\n";
}

JournalEntry entry_in(Json file) {
    JournalEntry entry{.after = file.at("after"), .is_whole = file.at("whole")};
    auto& memory = entry.memory;
    for (const auto& each : file["problems"]) entry.problems.push_back(decode<Problem>(each));
    for (const auto& each : file["baselines"]) entry.baselines.push_back(decode<Baseline>(each));
    for (const auto& each : file["added"]) {
        memory.added.push_back(decode<MemoryItem>(each));
        if (!each.contains("code")) entry.with_kernel.insert(memory.added.back().id);
    }
    for (const auto& each : file["merged"])
        memory.merged.push_back({each.at("into"), decode<MemoryItem>(each.at("item"))});
    for (const auto& each : file["removed"]) memory.removed.push_back(each);
    for (const auto& each : file["updates"])
        memory.updates.push_back({each.at("commit"), decode<ValueUpdate>(each.at("update"))});
    for (const auto& each : file["steering"])
        entry.steering.push_back({each.at("item"),
                                  {parse_name<Steering>(each.at("state").get<std::string>()),
                                   {each.value("task", ""), each.value("target", "")}}});
    for (const auto& each : file["revocations"])
        entry.revocations.push_back({each.at("commit"), each.at("reason"), each.at("last_misled")});
    return entry;
}

JournalEntry whole_of(const Database& database, const History& history) {
    using tables::into;
    JournalEntry whole{.revocations = revocations_in(database, history), .is_whole = true};
    tables::read_records(database, "SELECT record FROM problems ORDER BY rowid", into(whole.problems));
    tables::read_records(database, "SELECT record FROM baselines ORDER BY sequence", into(whole.baselines));
    tables::read_items(database, into(whole.memory.added));
    database.execute("SELECT id FROM items WHERE code IS NULL", {},
                     [&](const Database::Row& row) { whole.with_kernel.emplace(row.text(0)); });
    for (auto& item : whole.memory.added) {
        if (!whole.with_kernel.contains(item.id)) item.code = tables::read_code(database, item.id);
    }
    tables::read_merges(database, into(whole.memory.merged));
    tables::read_updates(database, "", into(whole.memory.updates));
    tables::read_steering(database, into(whole.steering));
    return whole;
}

}  // namespace

std::map<std::int64_t, std::string> Journal::blobs_in(const History& history) {
    std::map<std::int64_t, std::string> blobs;
    for (const auto& [name, blob] : history.refs(kEntries)) {
        std::int64_t number = 0;
        std::from_chars(name.data(), name.data() + name.size(), number);
        if (number > 0) blobs[number] = blob;
    }
    return blobs;
}

std::optional<JournalEntry> Journal::read(const History& history, const std::string& blob) try {
    return entry_in(parse_input(history.blob(blob).value_or("")));
} catch (const Json::exception&) {
    return std::nullopt;
}

void Journal::enter(JournalEntry entry, const std::function<void()>& change) const {
    entry.after = database_.integer("SELECT max(sequence) FROM attempts");
    const auto blob = history_.store(text_of(entry));
    database_.transaction(
        [&] {
            database_.execute("INSERT INTO journal (git_blob) VALUES (?)", {blob});
            change();
        },
        Database::Lock::AtOnce);
}

void Journal::keep_last() const {
    std::string blob;
    database_.execute("SELECT git_blob FROM journal WHERE sequence = ?", {last()},
                      [&](const Database::Row& row) { blob = row.text(0); });
    history_.set_ref(kEntries + std::to_string(last()), blob);
}

bool Journal::is_ahead() const {
    const auto blobs = blobs_in(history_);
    return !blobs.empty() && blobs.rbegin()->first > last();
}

void Journal::mend() const {
    auto kept = blobs_in(history_);
    std::map<std::int64_t, std::string> unkept;
    database_.execute("SELECT sequence, git_blob FROM journal", {}, [&](const Database::Row& row) {
        const auto number = static_cast<std::int64_t>(row.number(0));
        if (!kept.contains(number) || kept[number] != row.text(1)) unkept[number] = row.text(1);
    });
    for (const auto& [number, blob] : unkept) {
        if (!history_.has(blob)) return enter_whole();
        history_.set_ref(kEntries + std::to_string(number), blob);
    }
}

void Journal::enter_whole() const {
    const auto blobs = blobs_in(history_);
    const auto number = std::max(last(), blobs.empty() ? 0 : blobs.rbegin()->first) + 1;
    enter(whole_of(database_, history_), [&] {
        database_.execute("DELETE FROM journal WHERE sequence < ?", {last()});
        database_.execute("UPDATE journal SET sequence = ?", {number});
    });
    keep_last();
    for (const auto& [earlier, blob] : blobs) {
        if (!history_.has(blob)) history_.set_ref(kEntries + std::to_string(earlier), "");
    }
}

void tag_revocation(const History& history, const Revocation& revocation) {
    const auto& [attempt, reason, last_misled] = revocation;
    if (const auto commit = commit_holding(history, attempt); !commit.empty())
        history.tag(kRevokedTags + attempt, commit,
                    fmt::format("{}{}: {}\n", kRevokedAfter, last_misled, reason));
}

std::vector<Revocation> tagged_revocations(const History& history) {
    std::vector<Revocation> revocations;
    for (const auto& [commit, message] : history.tags(kRevokedTags)) {
        const auto colon = message.find(": ");
        if (!message.starts_with(kRevokedAfter) || colon == std::string::npos) continue;
        auto& revocation =
            revocations.emplace_back(Revocation{commit, std::string(trim(message.substr(colon + 1)))});
        std::from_chars(&message[kRevokedAfter.size()], &message[colon], revocation.last_misled);
    }
    std::ranges::stable_sort(revocations, {}, &Revocation::last_misled);
    return revocations;
}

std::vector<Revocation> revocations_in(const Database& database, const History& history) {
    const auto tagged = tagged_revocations(history);
    std::vector<Revocation> revocations;
    // Only the tag knows how far the false pass misled, and without one it may have been to the end.
    database.execute(
        "SELECT git_commit, reason, (SELECT count(*) FROM attempts WHERE problem = revoked.problem) "
        "FROM revocations JOIN attempts AS revoked USING (git_commit)",
        {}, [&](const Database::Row& row) {
            const auto tag = std::ranges::find(tagged, row.text(0), &Revocation::commit);
            revocations.push_back({std::string(row.text(0)), std::string(row.text(1)),
                                   tag == tagged.end() ? static_cast<int>(row.number(2)) : tag->last_misled});
        });
    return revocations;
}

}  // namespace evokernel
