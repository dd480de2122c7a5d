#pragma once

namespace evokernel {

/// Asks whether to install PyTorch if there is none, and shows the installation's progress.
void offer_set_up_in_dialog();

}  // namespace evokernel
