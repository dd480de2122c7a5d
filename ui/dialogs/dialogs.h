#pragma once

#include "ui/session/session.h"

class QWidget;

namespace evokernel::ui {

/// What an add-task dialog starts with: files or folders, or else pasted PyTorch.
struct OfferedTask {
    QStringList paths;
    QString source;
};

// Each opens a window-modal dialog and returns at once.
void open_add_task_dialog(Session& session, const OfferedTask& offered, QWidget* parent);
void open_settings_dialog(Session& session, QWidget* parent);
void open_export_dialog(Session& session, QWidget* parent);
void open_export_several_dialog(Session& session, QWidget* parent);
void open_documents_dialog(Session& session, QWidget* parent);
void open_import_dialog(Session& session, QWidget* parent);
void open_pack_dialog(Session& session, QWidget* parent);

// These are for the selected problem.
void open_edit_task_dialog(Session& session, QWidget* parent);
void open_wishes_dialog(Session& session, QWidget* parent);

/// Has files or PyTorch that are dropped on `window` open the dialog that adds a task.
void accept_dropped_tasks(Session& session, QWidget& window);

/// An item with no id is a new one.
void open_item_dialog(Session& session, const MemoryItem& item, QWidget* parent);

/// Finds a task, an attempt, an item or one of the window's commands by a few letters.
void open_locator(Session& session, QWidget* window);

}  // namespace evokernel::ui
