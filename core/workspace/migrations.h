#pragma once

#include "core/domain/json.h"
#include "core/workspace/survey.h"

// All that is known of older formats. Their commits cannot be rewritten, so some of it is for reading those.
namespace evokernel {

constexpr int kWorkspaceFormat = 6;

/// A workspace's settings from before format 6 may have these keys, which now mean nothing.
constexpr std::array kWithdrawnSettings{"method.reward_reference", "method.normalising", "method.credit",
                                        "method.start_from"};

/// The database's format: 0 if it is empty. Throws InputError for one from a newer release.
int format_of(const Database& database, const fs::path& file);

/// Brings an empty or older database to today's format, in one transaction.
void migrate(const Database& database);

/// Reports damage unless SQLite finds every page in order.
void check_pages(const Database& database);

/// Has `read_tables` salvage a database of any format, and reads what only some formats have.
void salvage_format(int format, Salvage& salvage, const std::function<void()>& read_tables);

/// Whether a commit with no seal is an attempt, and not one that someone made on top of an attempt.
bool is_attempt_without_seal(const History::Header& header, const Attempt& attempt, const Json& learned);

/// Whether a commit whose attempt the database lacks may be left from a kill, and is no sign of damage.
bool may_precede_its_row(const AttemptCommit& commit);

/// Oldest first.
void order_attempts(std::vector<FoundAttempt>& attempts);

/// What a repair cannot bring back in a workspace whose journal does not hold all.
std::vector<std::string> losses_without_journal(const Salvage& salvage, const Survey& survey);

}  // namespace evokernel
