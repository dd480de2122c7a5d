#include <QKeySequenceEdit>

#include "ui/dialogs/settings_pages.h"
#include "ui/window/commands.h"

namespace evokernel::ui {
namespace {

class ShortcutsPage : public SettingsPage {
public:
    explicit ShortcutsPage(QWidget& window) {
        auto* sheet = new QWidget;
        auto* form = new QFormLayout(sheet);
        form->setVerticalSpacing(3);
        for (auto* action : commands_of(window)) {
            auto* keys = new QKeySequenceEdit(action->shortcut());
            keys->setObjectName("keys_" + action->objectName());
            keys->setClearButtonEnabled(true);
            form->addRow(caption(name_of_command(*action)), keys);
            editors_.emplace_back(action, keys);
        }
        auto* scroll = make_scrolling(sheet);
        auto* reset = make_push_button("default_keys", "Back to the defaults", [this] {
            for (const auto& [action, keys] : editors_) keys->setKeySequence(default_keys_of(*action));
        });
        stack(*this, {scroll, make_row({nullptr, reset})}, scroll);
    }

    void check() override {
        std::map<QKeySequence, QAction*> taken;
        for (const auto& [action, keys] : editors_) {
            const auto [holder, is_free] = taken.emplace(keys->keySequence(), action);
            if (is_free || keys->keySequence().isEmpty()) continue;
            throw InputError(
                R"({} is given to both "{}" and "{}")", keys->keySequence().toString().toStdString(),
                name_of_command(*holder->second).toStdString(), name_of_command(*action).toStdString());
        }
    }

    void apply() override {
        for (const auto& [action, keys] : editors_) {
            if (keys->keySequence() != action->shortcut()) rebind(*action, keys->keySequence());
        }
    }

private:
    std::vector<std::pair<QAction*, QKeySequenceEdit*>> editors_;
};

}  // namespace

SettingsPage* make_shortcuts_page(QWidget& window) { return new ShortcutsPage(window); }

}  // namespace evokernel::ui
