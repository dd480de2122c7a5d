#pragma once

#include "core/compiler/schedule/scheduled.h"

namespace evokernel::compiler {

/// A part's nests as source, before it is known which of their buffers other parts touch.
struct PartNests {
    std::map<std::size_t, NestCode> codes;  ///< by position in the plan
    std::set<BufferId> touched;             ///< in each call
};

PartNests print_nests(const Scheduled& scheduled, const PlannedPart& part, const Setting& setting,
                      Helpers& helpers);

struct PrintedPart {
    std::string text;
    std::vector<Port> ports;
};

/// All of a part's section, as core/domain/parted_source.h has it. `is_shared` says which temporaries come
/// from outside it.
PrintedPart print_part(const Scheduled& scheduled, const PlannedPart& part, const PartNests& nests,
                       const std::vector<bool>& is_shared, const Setting& setting, Helpers& helpers);

}  // namespace evokernel::compiler
