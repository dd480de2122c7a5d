#pragma once

#include "ui/window/main_window.h"

namespace evokernel::ui {

/// Fills the menu bar and the toolbar.
void add_menus(MainWindow& window, Session& session, const MainWindow::OpenWorkspace& open_workspace);

}  // namespace evokernel::ui
