#pragma once

#include "core/workspace/database.h"

namespace evokernel {

constexpr int kWorkspaceFormat = 3;

/// The database's format: 0 if it is empty. Throws InputError for one from a newer release.
int format_of(const Database& database, const fs::path& file);

/// Brings an empty or older database to today's format, in one transaction.
void migrate(const Database& database);

/// Reports damage unless SQLite finds every page in order.
void check_pages(const Database& database);

}  // namespace evokernel
