#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <QStandardItemModel>

#include "core/domain/verdict_text.h"
#include "ui/models/generators.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostStartPoints = 40;

/// The controls that act on the next attempt.
class SteeringPanel : public QWidget {
public:
    explicit SteeringPanel(Session& session) : session_(session) {
        generator_->setEditable(true);
        generator_->setInsertPolicy(QComboBox::NoInsert);
        generator_->setToolTip(
            "Who writes the kernels: builtin, exchange, a model, PROVIDER:MODEL or command:PROGRAM");
        start_->setToolTip("The kernel that this task's next attempt refines");
        note_->setObjectName("note");
        note_->setClearButtonEnabled(true);
        note_->setToolTip("Goes at the end of this task's next prompt");
        hold_->setObjectName("hold_prompts");
        hold_->setToolTip("Each prompt waits in the Prompt page, where you can edit it, until you send it");

        form_->setContentsMargins(6, 4, 6, 4);
        form_->setVerticalSpacing(3);
        form_->addRow("Generator", generator_);
        form_->addRow("Budget", make_row({budget_, new QLabel(" Candidates"), lambda_}, 0));
        form_->addRow("Explore", exploring_);
        form_->addRow("Next start", start_);
        form_->addRow("Note", note_);
        form_->addRow(hold_);
        form_->addRow(remark_);
        remark_->setWordWrap(false);
        remark_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setFocusProxy(generator_);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

        connect(generator_, &QComboBox::activated, this, &SteeringPanel::choose_generator);
        connect(generator_->lineEdit(), &QLineEdit::editingFinished, this, &SteeringPanel::choose_generator);
        connect(start_, &QComboBox::activated, this, [this] {
            session_.post(commands::ChooseStart{problem_, start_->currentData().toString().toStdString()});
        });
        connect(note_, &QLineEdit::textEdited, this, [this] { is_typing_ = true; });
        connect(note_, &QLineEdit::editingFinished, this, &SteeringPanel::leave_note);
        connect(hold_, &QCheckBox::toggled, this, [this](bool holds) {
            if (holds != session_.configuration().holds_prompts) session_.post(commands::HoldPrompts{holds});
        });

        using namespace events;
        session.on<Configured>(this, [this] { show_configuration(); });
        session.on<Opened, Configured, Guided, Prompted, CallEnded, StateChanged, AttemptRecorded, Selected>(
            this, stale_);
    }

    // The window may close while a note is being typed.
    ~SteeringPanel() override { leave_note(); }

private:
    template <class Box, class Number>
    Box* make_number(const QString& name, Number Method::* field, Number least, Number most,
                     const QString& meaning) {
        auto* box = new Box;
        box->setObjectName(name);
        box->setAccessibleName(name);
        box->setToolTip(meaning);
        box->setRange(least, most);
        box->setKeyboardTracking(false);
        box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        if constexpr (std::is_floating_point_v<Number>) box->setSingleStep(0.05);
        connect(box, &Box::valueChanged, this, [this, field](Number value) {
            auto settings = session_.configuration().settings;
            settings.method.*field = value;
            session_.post(commands::Configure{settings});
        });
        session_.on<events::Configured>(box, [this, box, field] {
            const QSignalBlocker quiet(box);
            if (const auto value = session_.configuration().settings.method.*field; value != box->value())
                box->setValue(value);
        });
        return box;
    }

    void choose_generator() {
        auto options = session_.configuration().options;
        const auto name = generator_->currentText().trimmed().toStdString();
        if (std::exchange(options.generator, name) != name)
            session_.post(commands::ChooseGenerators{options});
    }

    void leave_note() {
        if (!std::exchange(is_typing_, false) || problem_.empty()) return;
        session_.post(commands::LeaveNote{problem_, note_->text().toStdString()});
    }

    void show_configuration() {
        hold_->setChecked(session_.configuration().holds_prompts);
        generator_->clear();
        generator_->addItems(with_named_models({"builtin", "exchange"}));
        generator_->setCurrentText(qt(session_.configuration().options.generator));
    }

    void read_obstacles(requests::Attempts unread) {
        session_.ask(std::move(unread), this, [this](const auto& read) {
            for (const auto& each : read.attempts)
                obstacles_[each.commit] = obstacle_to_builtin_refining(each);
            stale_();
        });
    }

    void list_start_points(const ProblemRecord& record, const std::string& chosen) {
        start_->clear();
        start_->addItem("As the method chooses", "");
        auto feasible = record.feasible({});
        std::ranges::stable_sort(
            feasible, {}, [](const Attempt* attempt) { return attempt->verdict.latency->microseconds; });
        const auto& roles = session_.configuration();
        requests::Attempts unread;
        for (std::size_t rank = 0; const auto* attempt : feasible) {
            if (rank++ >= kMostStartPoints && attempt->commit != chosen) continue;
            start_->addItem(qformat("#{}, {}", attempt->number, describe_result(attempt->verdict)),
                            qt(attempt->commit));
            if (roles.refines_by_prompt || attempt->author.name == roles.refiner) continue;
            const auto known = obstacles_.find(attempt->commit);
            if (known == obstacles_.end()) unread.attempts.push_back(*attempt);
            if (known == obstacles_.end() || !known->second) continue;
            auto& entry = *static_cast<QStandardItemModel*>(start_->model())->item(start_->count() - 1);
            entry.setEnabled(false);
            entry.setToolTip(tool_tip(*known->second));
        }
        if (!unread.attempts.empty()) read_obstacles(std::move(unread));
        start_->setCurrentIndex(std::max(start_->findData(qt(chosen)), 0));
    }

    void show_guidance() {
        const auto& configuration = session_.configuration();
        const auto* record = session_.selection.problem();
        const auto problem = record == nullptr ? "" : record->problem.id;
        const auto guidance = session_.guidance(problem);
        if (problem != problem_) leave_note();
        problem_ = problem;
        if (!is_typing_) note_->setText(qt(guidance.note));
        if (record != nullptr && !start_->view()->isVisible()) list_start_points(*record, guidance.start);

        const auto strategy = configuration.settings.method.strategy;
        const bool is_refining =
            record != nullptr && record->best() != nullptr && strategy != Strategy::PassAtK;
        const bool prompts = is_refining ? configuration.refines_by_prompt : configuration.drafts_by_prompt;
        const QString no_prompt = "The built-in generator has no prompt.";
        const auto no_memory = because(
            configuration.drafts_by_prompt && configuration.refines_by_prompt && strategy >= Strategy::Refine,
            qformat("{} shows a model no memory.", name_of(strategy)));
        setEnabled(!session_.obstacle_to_writing());
        allow_unless(*note_, record == nullptr ? "Select a task first." : because(!prompts, no_prompt));
        allow_unless(*hold_,
                     because(!configuration.drafts_by_prompt && !configuration.refines_by_prompt, no_prompt));
        allow_unless(*start_, because(!is_refining, strategy == Strategy::PassAtK
                                                        ? "The strategy pass-at-k never refines."
                                                        : "There is no feasible kernel to start from yet."));
        allow_unless(*lambda_, no_memory);
        for (auto* box : {epsilon_start_, epsilon_end_}) allow_unless(*box, no_memory);
        // The default strategy explores by doubt, and not by chance.
        form_->setRowVisible(exploring_, strategy != Strategy::EvoKernel);
        const bool has_prompts = configuration.drafts_by_prompt || configuration.refines_by_prompt;
        for (auto* row : std::initializer_list<QWidget*>{note_, hold_, remark_})
            form_->setRowVisible(row, has_prompts);
        note_->setPlaceholderText(note_->isEnabled() ? "For the next prompt" : "");
        set_colour(*remark_, &Colours::muted);
        const bool is_noted = std::ranges::any_of(session_.calls(), [&](const Call& call) {
            return call.problem == problem && !guidance.note.empty() && contains(call.text, guidance.note);
        });
        remark_->setText(!prompts                 ? no_prompt
                         : is_noted               ? "The note is in the prompt in hand."
                         : !guidance.note.empty() ? "The note waits for the next prompt."
                                                  : no_memory.value_or(""));
    }

    Session& session_;
    std::string problem_;  ///< the one that the start point and the note are for
    bool is_typing_ = false;
    std::map<std::string, std::optional<QString>> obstacles_;  ///< to the built-in generator, by commit

    QComboBox* generator_ = make_choice("generator", {});
    QSpinBox* budget_ =
        make_number<QSpinBox>("budget", &Method::budget, 1, 1000000,
                              "The attempts that each task gets, unless it has a budget of its own");
    QSpinBox* lambda_ =
        make_number<QSpinBox>("lambda", &Method::lambda, 1, 1000,
                              "How many similar items compete for each slot: the paper's lambda");
    QDoubleSpinBox* epsilon_start_ = make_number<QDoubleSpinBox>(
        "epsilon_start", &Method::epsilon_start, 0.0, 1.0,
        "The chance of a random pick at a task's first attempt: the paper's epsilon");
    QDoubleSpinBox* epsilon_end_ = make_number<QDoubleSpinBox>("epsilon_end", &Method::epsilon_end, 0.0, 1.0,
                                                               "The chance of exploring, at its last");
    QWidget* exploring_ = make_row({epsilon_start_, new QLabel(" falling to"), epsilon_end_}, 0);
    QFormLayout* form_ = new QFormLayout(this);
    QComboBox* start_ = make_choice("next_start", {});
    QLineEdit* note_ = new QLineEdit;
    QCheckBox* hold_ = new QCheckBox("Hold each prompt for editing");
    QLabel* remark_ = make_label("steering_remark");
    Act stale_ = refresh_lazily(*this, [this] { show_guidance(); });
};

}  // namespace

QWidget* make_steering_panel(Session& session) { return new SteeringPanel(session); }

}  // namespace evokernel::ui
