#pragma once

#include "core/workspace/survey.h"

namespace evokernel {

/// Fills an empty database with what the old one still gives, and with all that the history has besides. The
/// caller opens a transaction.
void rebuild(const Database& database, const History& history, const Salvage& salvage, const Survey& survey);

}  // namespace evokernel
