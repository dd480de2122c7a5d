#include "core/pool/verdict_cache.h"

#include "core/backend/emulator.h"
#include "core/backend/target.h"
#include "core/backend/tools.h"
#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/domain/candidate.h"
#include "core/verify/timing.h"
#include "core/workspace/tables.h"

namespace evokernel {

namespace {

/// A kernel that is this much faster shares little of the yardstick's drift, and takes its place.
constexpr double kOutgrown = 1.5;

/// Takes the machine's drift out of a measured latency.
void put_on_scale_of(const Rival& yardstick, Verdict& verdict) {
    auto& latency = verdict.latency.value();
    const double factor =
        yardstick.latency.microseconds / verdict.comparison.value().speedup / latency.microseconds;
    for (auto* time : {&latency.microseconds, &latency.low, &latency.high}) *time *= factor;
    for (auto& part : latency.profile.parts) part.microseconds *= factor;
    for (auto& size : latency.by_size) size.microseconds *= factor;
}

void compare_with(const std::optional<Rival>& rival, Verdict& verdict) {
    verdict.comparison = verdict.latency && rival
                             ? std::optional(compare_latencies(*verdict.latency, rival->latency))
                             : std::nullopt;
}

bool is_settled(const Verdict& verdict) {
    return verdict.outcome() != Outcome::Undecided && !verdict.timed_out() && !verdict.awaits_timing();
}

}  // namespace

VerdictCache::VerdictCache(const fs::path& file, bool with_timings) : with_timings_(with_timings) {
    if (file.empty()) return;
    database_.emplace(file, "It is only a cache, and can be deleted")
        .execute_script(
            "PRAGMA journal_mode = DELETE; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, record TEXT NOT NULL);"
            "CREATE TABLE IF NOT EXISTS yardsticks (key TEXT PRIMARY KEY, source TEXT, latency TEXT)");
}

Verdict VerdictCache::verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                              const std::optional<Rival>& rival, const Verify& verify) {
    const auto& target = find_target(problem.target);
    const bool is_measured = target.emulator == nullptr;
    if (!database_ || (is_measured && !with_timings_)) return verify(rival);
    auto& runner = runners_[target.name];
    if (runner.empty()) {
        runner = content_hash({is_measured ? this_machine().identity : read_file(target.emulator->library()),
                               build_identity(target.compile_flags, target.include_folders)});
    }
    const auto key =
        content_hash({problem.id, without_banner(source), to_json_text(check), runner, bridge_version()});

    std::vector<Verdict> known;
    tables::read_records(*database_, "SELECT record FROM verdicts WHERE key = ?", tables::into(known), {key});
    for (auto& verdict : known) {
        // The strict check has fresh trials for a new best, so a kernel that was none then is verified again
        // to become one.
        const bool is_confirmed = verdict.is_new_best() || check.check != Check::Strict;
        compare_with(rival, verdict);
        if (is_confirmed || !verdict.is_new_best()) return verdict;
    }
    auto verdict =
        is_measured ? on_one_scale(content_hash({problem.id, runner}), source, verify) : verify(rival);
    if (!is_settled(verdict)) return verdict;
    database_->execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", {key, to_json_text(verdict)});
    if (is_measured) compare_with(rival, verdict);
    return verdict;
}

Verdict VerdictCache::on_one_scale(const std::string& scale, const Source& source, const Verify& verify) {
    std::optional<Rival> yardstick;
    database_->execute("SELECT source, latency FROM yardsticks WHERE key = ?", {scale},
                       [&](const Database::Row& row) {
                           yardstick = {Source::from_text(std::string(row.text(0))),
                                        tables::parse<Latency>(*database_, row.text(1)), true};
                       });
    auto verdict = verify(yardstick);
    if (!verdict.feasible() || !is_settled(verdict)) return verdict;
    if (yardstick) put_on_scale_of(*yardstick, verdict);
    if (!yardstick || verdict.comparison.value().speedup > kOutgrown) {
        database_->execute("INSERT OR REPLACE INTO yardsticks VALUES (?, ?, ?)",
                           {scale, source.text(), to_json_text(verdict.latency.value())});
    }
    return verdict;
}

}  // namespace evokernel
