#include <QDir>

#include "core/backend/target.h"
#include "core/base/environment.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {
namespace {

/// Asks for one path, and posts what `command_for` makes of it.
class PathDialog : public FormDialog {
public:
    PathDialog(Session& session, const QString& title, const QString& verb, QWidget* parent)
        : FormDialog("path_dialog", title, verb, parent), session_(session) {}

    using FormDialog::form;

    QLineEdit* const path = make_line("path");
    bool must_exist = true;
    std::function<EngineCommand(const fs::path&)> command_for;

private:
    void submit() override {
        const auto typed = expand_home(path->text().trimmed().toStdString());
        if (typed.empty()) throw InputError("name a file");
        if (must_exist && !fs::exists(typed))
            throw InputError("{}: there is no such file or folder", typed.string());
        session_.post(command_for(typed));
    }

    Session& session_;
};

}  // namespace

void open_documents_dialog(Session& session, QWidget* parent) {
    auto* dialog = new PathDialog(session, "Add documents to memory", "Add", parent);
    auto* kind = make_choice("document_kind", {"advice", "the documentation of an API"});
    auto* target = make_choice("document_target", QStringList{"every target"} + qt(target_names()),
                               qt(session.target()));
    dialog->form().addRow("&From", with_browsing(dialog->path, dialog->path,
                                                 "Documents (*.md *.txt *.html *.htm);;All files (*)", true));
    dialog->form().addRow("They &are", kind);
    dialog->form().addRow("F&or", target);
    dialog->form().addRow("",
                          make_label("", "Each section of Markdown, text, HTML or source becomes an item."));
    dialog->command_for = [=](const fs::path& path) {
        return commands::AddDocuments{
            {path},
            {.kind = kind->currentIndex() == 0 ? ItemKind::Practice : ItemKind::Api,
             .targets = target->currentIndex() == 0 ? target_names()
                                                    : std::vector{target->currentText().toStdString()},
             .origin = "user"}};
    };
    dialog->path->setFocus();
    dialog->open();
}

void open_import_dialog(Session& session, QWidget* parent) {
    auto* dialog = new PathDialog(session, "Import a pack", "Import", parent);
    dialog->form().addRow("&From", with_browsing(dialog->path, dialog->path, "All files (*)", false));
    dialog->command_for = [](const fs::path& path) { return commands::ImportPack{path}; };
    dialog->path->setFocus();
    dialog->open();
}

void open_pack_dialog(Session& session, QWidget* parent) {
    auto* dialog = new PathDialog(session, "Export a pack", "Export", parent);
    dialog->must_exist = false;
    dialog->path->setText(QDir::home().filePath("memory.pack"));
    dialog->form().addRow("&Into", with_browsing(dialog->path, dialog->path, "", true));
    dialog->form().addRow(
        "", make_label("",
                       "A pack has the items that this workspace added, with the kernels of your traces, and "
                       "all that it learned of their values and of the seed memory's."));
    dialog->command_for = [](const fs::path& path) {
        return commands::ExportPack{fs::is_directory(path) ? path / "memory.pack" : path};
    };
    dialog->path->setFocus();
    dialog->open();
}

}  // namespace evokernel::ui
