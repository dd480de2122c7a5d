#pragma once

#include "core/records/records.h"
#include "core/service/commands.h"
#include "core/service/events.h"

// Documents and packs, for a window. No attempt may be in hand while memory takes one in.
namespace evokernel {

void run_errand(const commands::AddDocuments& add, Records& records, const EventSink& tell);
void run_errand(const commands::ImportPack& pack, Records& records, const EventSink& tell);
void run_errand(const commands::ExportPack& pack, const Records& records, const EventSink& tell);

}  // namespace evokernel
