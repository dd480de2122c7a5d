#pragma once

#include "core/workspace/history.h"

namespace evokernel {

/// Moves the loose objects into a new pack, and the loose refs into one file. Being killed loses nothing.
void pack_history(const History& history);

/// Reads every object and ref, and moves the files of the damaged ones to the folder `damaged`, so that
/// they can be written again. Gives their names.
std::vector<std::string> set_damage_aside(History& history);

/// Has git take these commits for first ones, since their parents are gone.
void cut_off_parents(const History& history, std::set<std::string> commits);

}  // namespace evokernel
