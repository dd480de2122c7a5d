#pragma once

#include <QMenu>

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// One thing that the window can be told to do.
struct Command {
    QString name;  ///< under which the user's own keys for it are kept
    QString text;
    QString keys;
    QString meaning;
    Act act;
};

/// Puts a command in a menu, with keys that work anywhere in `window`.
QAction* add_command(QWidget& window, QMenu& menu, const Command& command);

/// Has a disabled control of `window` say why, when it is clicked or its keys are pressed.
void explain_idle_controls(QWidget& window, const std::function<void(const QString&)>& tell);

QList<QAction*> commands_of(const QWidget& window);
QString name_of_command(const QAction& action);
QKeySequence default_keys_of(const QAction& action);

/// Also remembers the keys.
void rebind(QAction& action, const QKeySequence& keys);

}  // namespace evokernel::ui
