#include "ui/window/commands.h"

#include <QApplication>
#include <QKeyEvent>

#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

constexpr auto kDefaultKeys = "default_keys";

/// Qt hands a disabled widget no click, and a disabled action's keys go on to the focus. So this listens to
/// the whole application.
class IdleControls : public QObject {
public:
    IdleControls(QWidget& window, std::function<void(const QString&)> tell)
        : QObject(&window), window_(window), tell_(std::move(tell)) {
        qApp->installEventFilter(this);
    }

    bool eventFilter(QObject* receiver, QEvent* event) override {
        if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::KeyPress) return false;
        auto* widget = qobject_cast<QWidget*>(receiver);
        if (widget == nullptr) return false;
        if (event->type() == QEvent::KeyPress) {
            // It comes to the window last, once nothing else has wanted it.
            if (widget == &window_) explain_keys(static_cast<QKeyEvent*>(event)->keyCombination());
        } else if (!widget->isEnabled()) {
            const auto* button = qobject_cast<QToolButton*>(widget);
            const bool has_action = button != nullptr && button->defaultAction() != nullptr;
            const auto reason = has_action ? obstacle_to(*button->defaultAction()) : obstacle_to(*widget);
            if (!reason.isEmpty()) tell_(reason);
        }
        return false;
    }

private:
    void explain_keys(QKeyCombination keys) const {
        for (const auto* action : commands_of(window_)) {
            if (!action->isEnabled() && action->shortcut() == QKeySequence(keys))
                tell_(name_of_command(*action) + ": " + obstacle_to(*action));
        }
    }

    QWidget& window_;
    std::function<void(const QString&)> tell_;
};

}  // namespace

void explain_idle_controls(QWidget& window, const std::function<void(const QString&)>& tell) {
    new IdleControls(window, tell);
}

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
