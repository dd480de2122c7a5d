#pragma once

#include "ui/dialogs/form_dialog.h"
#include "ui/session/session.h"

namespace evokernel::ui {

/// One tab of the settings dialog. It changes nothing until `apply`, and only if no page's `check` threw.
class SettingsPage : public QWidget {
public:
    virtual void check() {}
    virtual void apply() {}
};

SettingsPage* make_models_page(Session& session);
SettingsPage* make_targets_page(Session& session);
SettingsPage* make_method_page(Session& session);
SettingsPage* make_shortcuts_page(QWidget& window);

/// Opens one of the user's settings files in their own editor, creating it with `heading` if it is missing.
QWidget* make_file_button(const fs::path& file, const std::string& heading, QLabel& complaint);

}  // namespace evokernel::ui
