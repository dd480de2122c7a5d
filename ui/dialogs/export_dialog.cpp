#include <QCheckBox>
#include <QDir>
#include <QListWidget>

#include <set>

#include "core/base/environment.h"
#include "core/domain/shrinking.h"
#include "core/domain/verdict_text.h"
#include "core/export/forms.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {
namespace {

QString meaning_of(const QString& form) {
    static const std::map<QString, const char*> meanings{
        {"torch", "A Python package with a ModelNew to use in place of your Model, a check and a benchmark."},
        {"source", "The kernel, its headers, and an example with its CMake file."},
        {"ascend-project", "An operator project, and the same as a six-string file."}};
    return meanings.contains(form) ? meanings.at(form) : "";
}

class ExportDialog : public FormDialog {
public:
    /// The best attempt comes first.
    ExportDialog(Session& session, std::vector<Attempt> attempts, QWidget* parent)
        : FormDialog("export_dialog", "Export a kernel", "Export", parent),
          session_(session),
          problem_(session.problems()[session.row_of(attempts.front().problem)].problem),
          attempts_(std::move(attempts)) {
        for (const auto& attempt : attempts_)
            attempt_->addItem(qformat("The {}: #{}, {}", attempt_->count() == 0 ? "best" : "selected",
                                      attempt.number, describe_result(attempt.verdict)));
        folder_->setText(
            QDir::home().filePath(qformat("{}-{}", identifier_from(problem_.task.name), problem_.target)));
        falls_back_->setChecked(true);
        form().addRow("&Attempt", attempt_);
        form().addRow("A&s", form_);
        form().addRow("", meaning_);
        meaning_->setMinimumHeight(2 * fontMetrics().height());
        meaning_->setAlignment(Qt::AlignTop);
        form().addRow("&Into", with_browsing(folder_, folder_, "", true));
        form().addRow("", as_found_);
        form().addRow("", falls_back_);
        allow_unless(*as_found_,
                     because(!was_shrunk(problem_), "This task has its sizes as they were written."));
        connect(attempt_, &QComboBox::currentIndexChanged, this, &ExportDialog::list_forms);
        connect(form_, &QComboBox::currentTextChanged, this, [this](const QString& name) {
            meaning_->setText(meaning_of(name));
            allow_unless(*falls_back_,
                         because(name != "torch", "Only a PyTorch module has an original to fall back on."));
        });
        list_forms();
    }

private:
    void list_forms() {
        form_->clear();
        for (const auto each : export_forms(problem_, attempts_[attempt_->currentIndex()]))
            form_->addItem(qt(name_of(each)));
    }

    void submit() override {
        if (folder_->text().trimmed().isEmpty()) throw InputError("name a folder to write into");
        session_.post(commands::Export{attempts_[attempt_->currentIndex()].commit,
                                       form_->currentText().toStdString(),
                                       expand_home(folder_->text().trimmed().toStdString()),
                                       as_found_->isChecked(), falls_back_->isChecked()});
    }

    Session& session_;
    const Problem& problem_;
    std::vector<Attempt> attempts_;
    QComboBox* attempt_ = make_choice("export_attempt", {});
    QComboBox* form_ = make_choice("export_form", {});
    QLabel* meaning_ = make_label("export_meaning");
    QLineEdit* folder_ = make_line("export_folder");
    QCheckBox* as_found_ = new QCheckBox("&Keep the shrunken sizes");
    QCheckBox* falls_back_ = new QCheckBox("&Use the original model for other inputs");
};

/// The best kernel of each task that is ticked, in a folder of its own.
class ExportSeveralDialog : public FormDialog {
public:
    ExportSeveralDialog(Session& session, QWidget* parent)
        : FormDialog("export_several_dialog", "Export several tasks", "Export", parent), session_(session) {
        tasks_->setObjectName("export_tasks");
        for (const auto& record : session.problems()) {
            const auto* best = record.best();
            if (best == nullptr || session.wishes(record.problem.id).is_archived) continue;
            const auto& problem = record.problem;
            (new QListWidgetItem(qformat("{}: {}  ·  {}", problem.label(), describe_result(best->verdict),
                                         problem.describe_sizes()),
                                 tasks_))
                ->setCheckState(Qt::Checked);
            bests_.push_back(*best);
        }
        folder_->setText(QDir::home().filePath("kernels"));
        form().addRow("&Tasks", tasks_);
        form().addRow("A&s", form_);
        form().addRow("&Into", with_browsing(folder_, folder_, "", true));
        form().addRow("", as_found_);
    }

private:
    void submit() override {
        if (folder_->text().trimmed().isEmpty()) throw InputError("name a folder to write into");
        std::set<std::string> names;
        commands::ExportSeveral several;
        for (int row = 0; row < tasks_->count(); ++row) {
            if (tasks_->item(row)->checkState() != Qt::Checked) continue;
            const auto& best = bests_[row];
            auto name = identifier_from(best.task + "_" + best.target);
            if (!names.insert(name).second) name += "_" + best.problem.substr(0, 6);
            several.orders.push_back({best.commit, form_->currentText().toStdString(),
                                      expand_home(folder_->text().trimmed().toStdString()) / name,
                                      as_found_->isChecked()});
        }
        if (names.empty()) throw InputError("tick at least one task");
        session_.post(std::move(several));
    }

    Session& session_;
    std::vector<Attempt> bests_;
    QListWidget* tasks_ = new QListWidget;
    QComboBox* form_ = make_choice("export_form", qt(names_of<ExportForm>()), "torch");
    QLineEdit* folder_ = make_line("export_folder");
    QCheckBox* as_found_ = new QCheckBox("&Keep any shrunken sizes");
};

}  // namespace

void open_export_several_dialog(Session& session, QWidget* parent) {
    (new ExportSeveralDialog(session, parent))->open();
}

void open_export_dialog(Session& session, QWidget* parent) {
    requests::Attempts offered{{*session.selection.problem()->best()}};
    if (const auto* selected = session.selection.attempt();
        selected != nullptr && selected->verdict.feasible() && selected->commit != offered.attempts[0].commit)
        offered.attempts.push_back(*selected);
    session.ask(offered, parent,
                [=, &session](auto& read) { (new ExportDialog(session, read.attempts, parent))->open(); });
}

}  // namespace evokernel::ui
