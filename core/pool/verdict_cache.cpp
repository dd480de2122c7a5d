#include "core/pool/verdict_cache.h"

#include "core/backend/emulator.h"
#include "core/backend/target.h"
#include "core/backend/tools.h"
#include "core/base/hash.h"
#include "core/domain/candidate.h"
#include "core/verify/timing.h"
#include "core/workspace/tables.h"

namespace evokernel {

VerdictCache::VerdictCache(const fs::path& file) {
    if (file.empty()) return;
    database_.emplace(file, "It is only a cache, and can be deleted")
        .execute_script(
            "PRAGMA journal_mode = DELETE; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, record TEXT NOT NULL)");
}

Verdict VerdictCache::verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                              const std::optional<Rival>& rival, const std::function<Verdict()>& verify) {
    const auto& target = find_target(problem.target);
    if (!database_ || target.emulator == nullptr) return verify();
    auto& emulator = emulators_[target.name];
    if (emulator.empty()) {
        emulator = content_hash({read_file(target.emulator->library()),
                                 build_identity(target.compile_flags, target.include_folders)});
    }
    const auto key =
        content_hash({problem.id, without_banner(source), to_json_text(check), emulator, bridge_version()});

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
    if (verdict.outcome() != Outcome::Undecided && !verdict.timed_out())
        database_->execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", {key, to_json_text(verdict)});
    return verdict;
}

}  // namespace evokernel
