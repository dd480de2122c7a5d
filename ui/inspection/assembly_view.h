#pragma once

#include "ui/session/session.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// The instructions that the shown kernel compiles to, each beside its line. With a part selected, only that
/// part's.
QWidget* make_assembly_view(Session& session);

}  // namespace evokernel::ui
