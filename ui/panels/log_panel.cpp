#include <QLineEdit>
#include <QTime>

#include "core/domain/verdict_text.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kMostLines = 2000;
constexpr int kLongestEntry = 4000;

class LogPanel : public QWidget {
public:
    explicit LogPanel(Session& session) {
        view_->setReadOnly(true);
        view_->setFrameShape(QFrame::NoFrame);
        view_->setMaximumBlockCount(kMostLines);
        filter_->setPlaceholderText("Filter");
        filter_->setClearButtonEnabled(true);
        filter_->setFrame(false);
        stack(*this, {view_, filter_}, view_);
        connect(filter_, &QLineEdit::textChanged, this, [this](const QString& wanted) {
            view_->setPlainText(entries_.filter(wanted, Qt::CaseInsensitive).join('\n'));
            view_->moveCursor(QTextCursor::End);
        });

        using namespace events;
        const auto add_for = [this, &session](const std::string& problem, const std::string& text) {
            add(session.label_of(problem) + ": " + text);
        };
        session.on<Note>(this, [this](const auto& note) { add(note.text); });
        session.on<Failure>(this, [this](const auto& failure) { add(failure.message); });
        session.on<Halted>(this, [this](const auto& halt) { add("The run is paused: " + halt.cause); });
        session.on<CallFailed>(
            this, [=](const auto& call) { add_for(call.problem, "no attempt: " + call.message); });
        session.on<ProblemStopped>(this, [=](const auto& stop) { add_for(stop.problem, stop.reason); });
        session.on<BaselineMeasured>(this, [=](const auto& timed) {
            add_for(timed.baseline.problem, describe_baseline(timed.baseline));
        });
        session.on<ProblemAdded>(this, [=](const auto& added) {
            const auto& problem = added.record.problem;
            for (const auto& warning : problem.warnings) add_for(problem.id, "warning: " + warning);
        });
        session.on<AttemptRecorded>(this, [=](const auto& recorded) {
            const auto& made = recorded.attempt;
            add_for(made.problem, fmt::format("#{} {}. {}", made.number, describe_result(made.verdict),
                                              made.candidate.summary));
        });
    }

private:
    void add(std::string_view text) {
        if (entries_.size() == kMostLines) entries_.removeFirst();
        entries_.append(QTime::currentTime().toString("HH:mm:ss ") + qt(text).left(kLongestEntry));
        if (entries_.back().contains(filter_->text(), Qt::CaseInsensitive))
            view_->appendPlainText(entries_.back());
    }

    QPlainTextEdit* view_ = make_text_box("log");
    QLineEdit* filter_ = new QLineEdit;
    QStringList entries_;
};

}  // namespace

QWidget* make_log_panel(Session& session) { return new LogPanel(session); }

}  // namespace evokernel::ui
