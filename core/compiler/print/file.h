#pragma once

#include "core/compiler/schedule/scheduled.h"
#include "core/domain/parted_source.h"

namespace evokernel::compiler {

struct PrintedFile {
    PartedSource source;                             ///< with no schedule
    std::map<std::string, std::vector<Port>> ports;  ///< of each part
};

PrintedFile print_file(const Scheduled& scheduled, const Setting& setting);

}  // namespace evokernel::compiler
