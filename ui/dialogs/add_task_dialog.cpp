#include <QCheckBox>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QProcess>
#include <QTabWidget>

#include "core/backend/target.h"
#include "core/base/environment.h"
#include "core/domain/varying.h"
#include "core/llm/models.h"
#include "core/task/task_files.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/parts/text.h"

namespace evokernel::ui {
namespace {

Sizes sizes_in(const QString& text) {
    Sizes sizes;
    for (const auto& setting : parts_of(text, ", ")) {
        bool is_number = false;
        const auto value = qt(setting).section('=', 1).toLongLong(&is_number);
        if (!is_number || value < 1 || setting.starts_with('='))
            throw InputError("'{}': set a size as NAME=N, with a whole number from 1", setting);
        sizes[setting.substr(0, setting.find('='))] = value;
    }
    return sizes;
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
    AddTaskDialog(Session& session, const Offered& offered, QWidget* parent)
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

        for (auto* choice : {target_, dtype_}) choice->setMinimumContentsLength(14);
        eval_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);

        form().addRow(ways_);
        form().addRow("&Target", make_row({target_, chip_}, 0));
        form().addRow("Type", make_row({dtype_, eval_}, 0));
        form().addRow("&Fit sizes to", fit_);
        form().addRow("&Set sizes", set_);
        form().addRow("&Vary sizes", vary_);
        form().addRow("&Pass in", passed_);
        form().addRow(
            "Start from &my kernel",
            with_browsing(start_, start_, "Kernels (*.cpp *.asc *.cu *.txt *.py);;All files (*)", true));
        form().addRow("&Rival baseline",
                      with_browsing(rival_, rival_, "Python with a ModelNew (*.py)", false));
        form().addRow("", starts_);
        starts_->setObjectName("start_at_once");
        starts_->setChecked(session.problems().empty());
        const auto refresh = [this] {
            allow_unless(*chip_, because(target_->currentText() != "ascend-emu",
                                         "Only the emulator models a chip of your choice."));
        };
        connect(target_, &QComboBox::currentTextChanged, this, refresh);
        refresh();
    }

private:
    /// Pasted text becomes a file in the workspace, and never replaces another.
    std::string saved_paste() const {
        const auto source = source_->toPlainText().toStdString();
        if (!contains(source, "class Model") || !contains(source, "get_inputs"))
            throw InputError("a task needs `class Model` and `def get_inputs()`");
        const auto name = identifier_from(
            name_->text().trimmed().isEmpty() ? "pasted" : name_->text().trimmed().left(80).toStdString());
        auto file = session_.workspace() / "tasks" / (name + ".py");
        for (int copy = 2; fs::exists(file) && read_file(file) != source; ++copy)
            file.replace_filename(fmt::format("{}_{}.py", name, copy));
        write_file(file, source);
        return file;
    }

    void submit() override {
        TaskOptions options{.target = target_->currentText().toStdString(),
                            .overrides = sizes_in(set_->text()),
                            .eval = eval_->isChecked()};
        if (fit_->currentIndex() > 0) options.fit = parse_name<Fit>(fit_->currentText().toStdString());
        if (dtype_->currentIndex() > 0)
            options.dtype = parse_name<DType>(dtype_->currentText().toStdString());
        if (chip_->isEnabled()) options.chip = chip_->text().trimmed().toStdString();
        for (const auto& setting : parts_of(vary_->text(), ";")) add_varying(setting, options.varying);
        options.passed = passed_in(passed_->text());
        options.start = existing(start_->text());
        if (const auto rival = existing(rival_->text()); !rival.empty()) options.baselines.push_back(rival);

        std::vector<std::string> tasks{
            ways_->currentIndex() == 1 ? saved_paste()
                                       : expand_home(task_->currentText().trimmed().toStdString()).string()};
        if (ways_->currentIndex() == 0) {
            for (const auto& path : more_) tasks.push_back(path.toStdString());
        }
        for (const auto& task : tasks) find_task_files(task);
        for (const auto& task : tasks) session_.add_task({task, options});
        if (starts_->isChecked()) session_.post(commands::Start{});
    }

    Session& session_;
    QStringList more_;  ///< dropped together with the first
    QTabWidget* ways_ = new QTabWidget;
    QComboBox* task_ = make_choice("task", qt(sample_names()), "softmax");
    QLineEdit* name_ = make_line("task_name", "pasted");
    QPlainTextEdit* source_ = make_text_box("task_source", "class Model(nn.Module): …");
    QComboBox* target_ = make_choice("target", qt(target_names()), qt(session_.target()));
    QLineEdit* chip_ = make_line("chip", "Chip: 910B2");
    QComboBox* fit_ = make_choice("fit", QStringList{"the target's default"} + qt(names_of<Fit>()));
    QComboBox* dtype_ = make_choice("dtype", {"the task's own", "float32", "float16", "bfloat16", "float64"});
    QCheckBox* eval_ = new QCheckBox("&Evaluation mode");
    QLineEdit* set_ = make_line("sizes", "Optional; such as rows=1024, columns=512");
    QLineEdit* vary_ = make_line("varying", "Optional; such as tokens=1,128,8192; batch=1,8");
    QLineEdit* passed_ = make_line("passed", "Optional; such as --file cfg.json --env SCALE=3 --hide DEBUG");
    QLineEdit* start_ = make_line("first_kernel", "Optional; it is only read");
    QLineEdit* rival_ = make_line("rival", "Optional; a file that defines ModelNew");
    QCheckBox* starts_ = new QCheckBox("Start the run at &once");
};

}  // namespace

void open_add_task_dialog(Session& session, const Offered& offered, QWidget* parent) {
    (new AddTaskDialog(session, offered, parent))->open();
}

}  // namespace evokernel::ui
