#pragma once

#include <string_view>

#include "app/cli/command.h"

namespace evokernel::cli {

void declare_setup(Command& program);

/// On a terminal, asks whether to install PyTorch if `command` needs it and there is none.
void offer_set_up(std::string_view command, const Arguments& arguments);

}  // namespace evokernel::cli
