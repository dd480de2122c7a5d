#include <QCheckBox>
#include <QDropEvent>
#include <QMimeData>
#include <QProcess>
#include <QTabWidget>

#include "core/base/environment.h"
#include "core/llm/models.h"
#include "core/task/task_files.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/task_fields.h"

namespace evokernel::ui {
namespace {

OfferedTask offered_in(const QDropEvent& drop) {
    OfferedTask offered;
    const auto& data = *drop.mimeData();
    for (const auto& url : data.urls()) {
        if (url.isLocalFile()) offered.paths.append(url.toLocalFile());
    }
    if (offered.paths.isEmpty() && data.text().contains("class Model")) offered.source = data.text();
    return offered;
}

std::string existing(const QString& typed) {
    const auto path = expand_home(typed.trimmed().toStdString());
    if (!path.empty() && !fs::exists(path))
        throw InputError("{}: there is no such file or folder", path.string());
    return path;
}

/// As on the command line, so that a message's remedy can be pasted.
Passed passed_in(const QString& text) {
    Passed passed;
    const std::map<QString, std::vector<std::string>*> lists{
        {"--file", &passed.files}, {"--env", &passed.variables}, {"--hide", &passed.hidden}};
    const auto words = QProcess::splitCommand(text);
    for (qsizetype at = 0; at < words.size(); at += 2) {
        if (!lists.contains(words[at]) || at + 1 == words.size())
            throw InputError("'{}': pass in --file PATH, --env NAME[=VALUE] or --hide NAME",
                             words[at].toStdString());
        lists.at(words[at])->push_back(words[at + 1].toStdString());
    }
    return passed;
}

class AddTaskDialog : public FormDialog {
public:
    AddTaskDialog(Session& session, const OfferedTask& offered, QWidget* parent)
        : FormDialog("add_task_dialog", "Add a task", "Add", parent),
          session_(session),
          more_(offered.paths.mid(1)) {
        task_->setEditable(true);
        if (!offered.paths.isEmpty()) task_->setEditText(offered.paths.front());
        source_->setPlainText(offered.source);
        auto* from_file = new QWidget;
        auto* file_form = new QFormLayout(from_file);
        file_form->addRow("Tas&k", with_browsing(task_, task_->lineEdit(), "PyTorch tasks (*.py)", true));
        file_form->addRow(
            make_label("", more_.isEmpty() ? "A task is a KernelBench file: a Model, get_inputs() and "
                                             "get_init_inputs(). A folder is a suite."
                                           : "Also, with the same settings: " + more_.join(", ").left(300)));
        auto* pasted = new QWidget;
        auto* pasted_form = new QFormLayout(pasted);
        pasted_form->addRow("&Name", name_);
        pasted_form->addRow(source_);
        ways_->addTab(from_file, "Sample, file or folder");
        ways_->addTab(pasted, "Paste PyTorch");
        ways_->setCurrentIndex(offered.source.isEmpty() ? 0 : 1);
        source_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        source_->setMinimumHeight(6 * fontMetrics().height());

        form().addRow(ways_);
        fields_.add_to(form());
        form().addRow("&Pass in", passed_);
        form().addRow("Start from &my kernel",
                      with_browsing(start_, start_,
                                    "Kernels (*.cpp *.asc *.cu *.txt *.py *.schedule);;All files (*)", true));
        form().addRow("&Rival baseline",
                      with_browsing(rival_, rival_, "Python with a ModelNew (*.py)", false));
        form().addRow("", starts_);
        starts_->setObjectName("start_at_once");
        starts_->setChecked(session.problems().empty());
    }

private:
    requests::SaveTask pasted_task() const {
        const auto source = source_->toPlainText().toStdString();
        if (!contains(source, "class Model") || !contains(source, "get_inputs"))
            throw InputError("a task needs `class Model` and `def get_inputs()`");
        const auto name = identifier_from(
            name_->text().trimmed().isEmpty() ? "pasted" : name_->text().trimmed().left(80).toStdString());
        return {name, source};
    }

    /// It stays open until pasted text is saved, so that a full disk loses none.
    void done(int result) override {
        if (!is_saving_) FormDialog::done(result);
    }

    void submit() override {
        auto options = fields_.options();
        options.passed = passed_in(passed_->text());
        options.start = existing(start_->text());
        if (const auto rival = existing(rival_->text()); !rival.empty()) options.baselines.push_back(rival);

        const auto add = [&session = session_, options, starts = starts_->isChecked()](const auto& tasks) {
            session.selection.await_task();
            for (const auto& task : tasks) session.post(commands::AddTask{task, options});
            if (starts) session.post(commands::Start{});
        };
        if (ways_->currentIndex() == 1) {
            session_.ask(pasted_task(), this, [this, add](const auto& saved) {
                is_saving_ = false;
                if (saved.file.empty()) return;
                add(std::vector{saved.file});
                done(Accepted);
            });
            is_saving_ = true;
            return;
        }
        std::vector<std::string> tasks{expand_home(task_->currentText().trimmed().toStdString())};
        for (const auto& path : more_) tasks.push_back(path.toStdString());
        for (const auto& task : tasks) find_task_files(task);
        add(tasks);
    }

    Session& session_;
    QStringList more_;  ///< dropped together with the first
    bool is_saving_ = false;
    QTabWidget* ways_ = new QTabWidget;
    QComboBox* task_ = make_choice("task", qt(sample_names()), "softmax");
    QLineEdit* name_ = make_line("task_name", "pasted");
    QPlainTextEdit* source_ = make_text_box("task_source", "class Model(nn.Module): …");
    TaskFields fields_{{.target = session_.target()}};
    QLineEdit* passed_ = make_line("passed", "Optional; such as --file cfg.json --env SCALE=3 --hide DEBUG");
    QLineEdit* start_ = make_line("first_kernel", "Optional; it is only read");
    QLineEdit* rival_ = make_line("rival", "Optional; a file that defines ModelNew");
    QCheckBox* starts_ = new QCheckBox("Start the run at &once");
};

}  // namespace

void open_add_task_dialog(Session& session, const OfferedTask& offered, QWidget* parent) {
    (new AddTaskDialog(session, offered, parent))->open();
}

void accept_dropped_tasks(Session& session, QWidget& window) {
    window.setAcceptDrops(true);
    intercept(window, QEvent::DragEnter, [&session](QEvent& event) {
        auto& drag = static_cast<QDropEvent&>(event);
        const auto [paths, source] = offered_in(drag);
        if (session.is_open() && (!paths.isEmpty() || !source.isEmpty())) drag.acceptProposedAction();
        return true;
    });
    intercept(window, QEvent::Drop, [&](QEvent& event) {
        open_add_task_dialog(session, offered_in(static_cast<QDropEvent&>(event)), &window);
        return true;
    });
}

}  // namespace evokernel::ui
