#pragma once

#include "core/base/files.h"
#include "core/domain/steering.h"
#include "core/service/events.h"

// What a person wants of each problem, by its id. It is kept in the workspace, and every run obeys it.
namespace evokernel {

/// A file that cannot be read is put aside, and `tell` is told so.
std::map<std::string, TaskWishes> load_wishes(const fs::path& workspace, const EventSink& tell);

void save_wishes(const fs::path& workspace, const std::string& problem, const TaskWishes& wishes,
                 const EventSink& tell);

}  // namespace evokernel
