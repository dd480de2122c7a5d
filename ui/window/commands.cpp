#include "ui/window/commands.h"

#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

constexpr auto kDefaultKeys = "default_keys";

}  // namespace

QAction* add_command(QWidget& window, QMenu& menu, const Command& command) {
    const auto keys = Preferences().value("keys/" + command.name, command.keys).toString();
    auto* action = make_action(window, command.name, command.text, keys, command.meaning, command.act);
    action->setShortcutContext(Qt::WindowShortcut);
    action->setProperty(kDefaultKeys, command.keys);
    menu.addAction(action);
    menu.setToolTipsVisible(true);
    return action;
}

QList<QAction*> commands_of(const QWidget& window) {
    auto actions = window.actions();
    actions.removeIf([](const QAction* action) { return !action->property(kDefaultKeys).isValid(); });
    return actions;
}

QString name_of_command(const QAction& action) { return action.text().remove('&').remove("…"); }

QKeySequence default_keys_of(const QAction& action) { return action.property(kDefaultKeys).toString(); }

void rebind(QAction& action, const QKeySequence& keys) {
    action.setShortcut(keys);
    if (action.isEnabled()) allow_unless(action, std::nullopt);  // its tool tip names the keys
    if (keys == default_keys_of(action))
        Preferences().remove("keys/" + action.objectName());
    else
        Preferences().setValue("keys/" + action.objectName(), keys.toString());
}

}  // namespace evokernel::ui
