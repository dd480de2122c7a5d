#include <QStatusBar>

#include "core/domain/varying.h"
#include "core/service/explanation.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kContextWidth = 760;
constexpr int kHintMilliseconds = 8000;

QString describe_state(const Session& session) {
    if (session.waits_for_user()) return "● Waiting for you, in Prompt";
    if (session.is_open() && session.obstacle_to_writing()) return "■ Read-only";
    switch (session.state()) {
        case events::RunState::Running: return "▶ Running";
        case events::RunState::Pausing: return "▷ Finishing the attempt in hand";
        case events::RunState::Paused: return "❚❚ Paused";
        default: return "■ Idle";
    }
}

}  // namespace

QWidget* make_context(Session& session, int height) {
    auto* context = make_label("context");
    context->setWordWrap(false);
    context->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    context->setIndent(6);
    context->setFixedSize(kContextWidth, height);
    session.on<Selected>(context, [context, &selection = session.selection] {
        const auto& problem = selection.problem()->problem;
        const int number = selection.place().attempt + 1;
        const auto text =
            qformat("{}{}  ·  {}", problem.label(), number == 0 ? "" : fmt::format(" #{}", number),
                    problem.sizes.empty() ? "sizes as written" : problem.describe_sizes());
        context->setText(context->fontMetrics().elidedText(text, Qt::ElideRight, context->width() - 12));
        context->setToolTip(tool_tip(text));
    });
    return context;
}

QComboBox* make_size_choice(Session& session) {
    auto* choice = make_choice("size", {});
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->setToolTip("The size that the verdict, the plot, the profile and comparisons show");
    const auto listed = [&session] { return listed_sizes(session.selection.problem()->problem.varying); };
    session.on<Selected, SizeChosen>(choice, [=, &session] {
        const auto sizes = listed();
        choice->clear();
        if (sizes.size() < 2) return;
        const bool is_weighted = std::ranges::any_of(session.selection.problem()->problem.varying,
                                                     [](const auto& size) { return !size.weights.empty(); });
        choice->addItem(qformat("{} of {} sizes", is_weighted ? "Weighted mean" : "Mean", sizes.size()));
        for (const auto& each : sizes) {
            choice->addItem(qt(format_sizes(each)));
            if (each == session.selection.sizes()) choice->setCurrentIndex(choice->count() - 1);
        }
    });
    QObject::connect(choice, &QComboBox::activated, choice, [=, &session](int row) {
        session.selection.choose_sizes(row == 0 ? Sizes() : listed().at(row - 1));
    });
    return choice;
}

QWidget* make_banner(Session& session) {
    auto* message = make_label("banner");
    message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QToolButton;
    dismiss->setText("Dismiss");
    auto* banner = make_row({message, dismiss}, 6);
    static_cast<QBoxLayout*>(banner->layout())->setStretch(0, 1);
    banner->setAutoFillBackground(true);
    QObject::connect(dismiss, &QToolButton::clicked, banner, &QWidget::hide);
    follow_theme(*message, [banner] { banner->hide(); });
    const auto show = [=](const std::string& words, bool is_good = false) {
        QPalette palette;
        palette.setColor(QPalette::Window, colours().tint(is_good ? colours().good : colours().bad));
        banner->setPalette(palette);
        const auto text = (is_good ? "✓ " : "⚠ ") + qt(words);
        const auto shown = text.section('\n', 0, 5).left(500);
        message->setText(shown.size() < text.trimmed().size() ? shown + "… The log has the rest." : shown);
        banner->show();
    };
    session.on<CommandPosted, EditChanged>(banner, [banner] { banner->hide(); });
    session.on<events::Failure>(banner, [=](const auto& failure) { show(failure.message); });
    session.on<events::Halted>(banner, [=](const auto& halt) { show("The run is paused: " + halt.cause); });
    session.on<events::Note>(banner, [=](const auto& note) {
        if (note.is_result) show(note.text, true);
    });
    session.on<events::ProblemStopped>(banner, [=, &session](const auto& stopped) {
        if (session.is_failure(stopped)) show(session.label_of(stopped.problem) + ": " + stopped.reason);
    });
    return banner;
}

QStatusBar* make_status_bar(Session& session) {
    auto* bar = new QStatusBar;
    auto* activity = make_label("activity", "Opening the workspace…");
    auto* usage = make_label("usage");
    auto* state = make_label("state", describe_state(session));
    for (auto* label : {activity, usage, state}) {
        label->setWordWrap(false);
        label->setContentsMargins(6, 0, 6, 0);
        label == activity ? bar->addWidget(label, 1) : bar->addPermanentWidget(label);
    }
    activity->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    session.on<events::Opened, events::Failure>(bar, [=] { activity->clear(); });
    session.on<Hint>(bar, [=](const auto& hint) {
        bar->showMessage(hint.text.isEmpty() ? "" : " " + hint.text, kHintMilliseconds);
    });
    const auto ending = std::make_shared<QString>();
    session.on<events::ProblemStopped>(bar, [=, &session](const auto& stopped) {
        if (!session.is_failure(stopped))
            *ending = qt(session.label_of(stopped.problem) + ": " + stopped.reason);
    });
    session.on<events::Activity>(bar, [=](const auto& now) {
        if (!now.text.empty()) ending->clear();
        activity->setText(now.text.empty() ? *ending : qt(now.text) + "…");
    });
    session.on<events::Opened, events::StateChanged, events::Prompted, events::CallEnded>(bar, [=, &session] {
        usage->setText(qt(describe_usage(session.usage())));
        state->setText(describe_state(session));
    });
    return bar;
}

}  // namespace evokernel::ui
