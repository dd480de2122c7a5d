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

/// Takes the machine's drift out of a measured latency. A gain that the duel did not prove stays a tie.
void put_on_scale_of(const Rival& rival, Verdict& verdict) {
    auto& latency = verdict.latency.value();
    auto [standing, speedup] = verdict.comparison.value();
    if (standing == Standing::Tie) speedup = std::min(speedup, 1.0);
    const double factor = rival.latency.microseconds / speedup / latency.microseconds;
    for (auto* time : {&latency.microseconds, &latency.low, &latency.high}) *time *= factor;
    for (auto& part : latency.profile.parts) part.microseconds *= factor;
    for (auto& size : latency.by_size) size.microseconds *= factor;
    verdict.comparison = compare_latencies(latency, rival.latency);
}

}  // namespace

VerdictCache::VerdictCache(const fs::path& file, bool with_timings) : with_timings_(with_timings) {
    if (file.empty()) return;
    database_.emplace(file, "It is only a cache, and can be deleted")
        .execute_script(
            "PRAGMA journal_mode = DELETE; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, record TEXT NOT NULL)");
}

Verdict VerdictCache::verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                              const std::optional<Rival>& rival, const std::function<Verdict()>& verify) {
    const auto& target = find_target(problem.target);
    const bool is_measured = target.emulator == nullptr;
    if (!database_ || (is_measured && !with_timings_)) return verify();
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
        verdict.comparison = verdict.latency && rival
                                 ? std::optional(compare_latencies(*verdict.latency, rival->latency))
                                 : std::nullopt;
        if (is_confirmed || !verdict.is_new_best()) return verdict;
    }
    auto verdict = verify();
    if (verdict.outcome() == Outcome::Undecided || verdict.timed_out() || verdict.awaits_timing())
        return verdict;
    if (is_measured && rival && verdict.feasible()) put_on_scale_of(*rival, verdict);
    database_->execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", {key, to_json_text(verdict)});
    return verdict;
}

}  // namespace evokernel
