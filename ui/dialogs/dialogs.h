#pragma once

#include "ui/session.h"

class QWidget;

namespace evokernel::ui {

/// What an add-task dialog starts with: files or folders, or else pasted PyTorch.
struct Offered {
    QStringList paths;
    QString source;
};

// Each opens a window-modal dialog and returns at once.
void open_add_task_dialog(Session& session, const Offered& offered, QWidget* parent);
void open_settings_dialog(Session& session, QWidget* parent);
void open_export_dialog(Session& session, QWidget* parent);

/// An item with no id is a new one.
void open_item_dialog(Session& session, MemoryItem item, QWidget* parent);

/// Finds a task, an attempt, an item or one of the window's commands by a few letters.
void open_locator(Session& session, QWidget* window);

}  // namespace evokernel::ui
