#include <QDesktopServices>
#include <QTabWidget>
#include <QUrl>

#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/settings_pages.h"

namespace evokernel::ui {
namespace {

class SettingsDialog : public FormDialog {
public:
    SettingsDialog(Session& session, QWidget* parent)
        : FormDialog("settings_dialog", "Settings", "Apply", parent),
          pages_{make_models_page(session), make_targets_page(session), make_method_page(session),
                 make_shortcuts_page(*parent->window())} {
        const QStringList titles{"&Models", "&Targets and hosts", "M&ethod", "&Keys"};
        for (auto* page : pages_) tabs_->addTab(page, titles[tabs_->count()]);
        form().addRow(tabs_);
        resize(100 * fontMetrics().horizontalAdvance('0'), 34 * fontMetrics().height());
    }

private:
    void submit() override {
        auto* showing = tabs_->currentWidget();
        for (auto* page : pages_) {
            tabs_->setCurrentWidget(page);  // so that a complaint is seen beside its cause
            page->check();
        }
        tabs_->setCurrentWidget(showing);
        for (auto* page : pages_) page->apply();
    }

    QTabWidget* tabs_ = new QTabWidget;
    std::array<SettingsPage*, 4> pages_;
};

}  // namespace

QWidget* make_file_button(const fs::path& file, const std::string& heading, QLabel& complaint) {
    return make_push_button("edit_" + qt(file.stem().string()), qformat("Edit {}…", file.filename().string()),
                            [=, &complaint] {
                                try {
                                    if (!fs::exists(file)) write_file(file, heading);
                                    if (!QDesktopServices::openUrl(QUrl::fromLocalFile(qt(file.string()))))
                                        throw EnvironmentError("no program would open {}", file.string());
                                } catch (const std::runtime_error& error) {
                                    complaint.setText(sentence(error.what()));
                                }
                            });
}

void open_settings_dialog(Session& session, QWidget* parent) {
    (new SettingsDialog(session, parent))->open();
}

}  // namespace evokernel::ui
