#include "core/domain/shrinking.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/task_fields.h"
#include "ui/editor/code_view.h"

namespace evokernel::ui {
namespace {

/// Sizes that were fitted are fitted again, and others stay as they are written or set.
TaskOptions options_of(const Problem& problem) {
    auto options = problem.options_with(problem.overrides);
    if (was_shrunk(problem)) options.fit.reset();
    for (const auto& size : problem.varying) options.overrides.erase(size.name);
    return options;
}

class EditTaskDialog : public FormDialog {
public:
    EditTaskDialog(Session& session, QWidget* parent)
        : FormDialog("edit_task_dialog", "Edit the task", "Apply", parent), session_(session) {
        const auto& problem = record_.problem;
        text_->setObjectName("task_text");
        text_->setFrameShape(QFrame::StyledPanel);
        text_->show_source(session.edit(kept_name()).value_or(problem.task.text), Language::Python);
        carries_->setObjectName("carry_best");
        carries_->setChecked(record_.best() != nullptr);
        allow_unless(*carries_, because(record_.best() == nullptr, "This task has no feasible kernel yet."));
        archives_->setChecked(true);
        form().addRow("&Name", name_);
        form().addRow(text_);
        fields_.add_to(form());
        form().addRow("Sizes now",
                      make_label("", problem.sizes.empty() ? "as written" : qt(problem.describe_sizes())));
        form().addRow("", make_row({carries_, archives_, nullptr}, 0));
        if (session.wishes(problem.id).confines())
            form().addRow("", make_label("",
                                         "Its budget and notes go with it. Frozen parts and its aim do not, "
                                         "since the parts may change."));
        resize(96 * fontMetrics().horizontalAdvance('0'), 36 * fontMetrics().height());
    }

private:
    std::string kept_name() const { return "task-" + record_.problem.id; }

    void reject() override {
        session_.keep_edit(kept_name(), std::nullopt);
        session_.revisions.erase(record_.problem.id);
        FormDialog::reject();
    }

    /// The text is kept until it has loaded, so a slip in it costs no typing.
    void submit() override {
        const auto name = name_->text().trimmed().toStdString();
        if (name.empty()) throw InputError("a task needs a name");
        const commands::ReviseTask revision{
            record_.problem.id,    name == record_.problem.task.name ? name : identifier_from(name),
            text_->source(),       fields_.options(),
            carries_->isChecked(), archives_->isChecked()};
        session_.keep_edit(kept_name(), revision.text == record_.problem.task.text
                                            ? std::nullopt
                                            : std::optional(revision.text));
        auto* listener = new QObject(&session_);
        session_.on<events::ProblemAdded>(listener,
                                          [=, &session = session_, kept = kept_name()](const auto& added) {
                                              if (added.record.problem.task.text != revision.text) return;
                                              if (session.edit(kept) == revision.text)
                                                  session.keep_edit(kept, std::nullopt);
                                              session.revisions.erase(revision.problem);
                                              listener->deleteLater();
                                          });
        session_.selection.await_task();
        session_.revisions[revision.problem] = revision;
        session_.post(revision);
    }

    Session& session_;
    const ProblemRecord& record_ = *session_.selection.problem();
    QLineEdit* name_ = make_line("task_name", "", qt(record_.problem.task.name));
    CodeView* text_ = new CodeView;
    TaskFields fields_{session_.revisions.contains(record_.problem.id)
                           ? session_.revisions.at(record_.problem.id).options
                           : options_of(record_.problem)};
    QCheckBox* carries_ = new QCheckBox("&Carry the best kernel over");
    QCheckBox* archives_ = new QCheckBox("&Archive the task as it was");
};

}  // namespace

void open_edit_task_dialog(Session& session, QWidget* parent) {
    (new EditTaskDialog(session, parent))->open();
}

}  // namespace evokernel::ui
