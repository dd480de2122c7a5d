#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexerpython.h>

#include <QScopedValueRollback>

#include "core/compiler/schedule/step.h"
#include "ui/editor/source_tabs.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kPreviewDelayMilliseconds = 200;

const compiler::Word* step_named(const QString& name) {
    const auto& words = compiler::all_words();
    const auto found = std::ranges::find(words, name.toStdString(), &compiler::Word::name);
    return found == words.end() ? nullptr : &*found;
}

/// What it does, and then each way to write it.
QString usage_of(const compiler::Word& word) {
    QStringList forms;
    for (const auto form : word.forms) forms.append(qformat("{} STAGES {}", word.name, form).trimmed());
    return sentence(word.gist) + "  " + forms.join("  |  ");
}

/// The words of the step that the cursor is in, up to the cursor. The last may be empty.
QStringList step_at_cursor(const CodeView& view) {
    int line = 0;
    int column = 0;
    view.getCursorPosition(&line, &column);
    const auto typed = view.text(line).left(column).section(';', -1);
    return (typed + "\1").simplified().chopped(1).split(' ');
}

class StepCompletions : public QsciAbstractAPIs {
public:
    StepCompletions(const CodeView& view, const KernelParts& parts)
        : QsciAbstractAPIs(view.findChild<QsciLexerPython*>()), view_(view), parts_(parts) {}

    void updateAutoCompletionList(const QStringList&, QStringList& list) override {
        const auto words = step_at_cursor(view_);
        if (words.join("").contains('#') || !view_.can_pop_up()) return;
        for (const auto& word : words_after(words)) {
            if (word.startsWith(words.back().section(',', -1)) && !list.contains(word)) list.append(word);
        }
    }

    QStringList callTips(const QStringList&, int, QsciScintilla::CallTipsStyle, QList<int>&) override {
        return {};
    }

private:
    QStringList words_after(const QStringList& typed) const {
        QStringList words;
        if (typed.size() == 1) {
            words = {"part", "without"};
            for (const auto& word : compiler::all_words()) words.append(qt(word.name));
            return words;
        }
        for (const auto& part : parts_.all())
            words += typed.front() == "part" ? QStringList{qt(part.name)} : qt(part.stages);
        const auto* step = step_named(typed.front());
        if (step == nullptr || typed.size() == 2) return words;
        for (const auto form : step->forms) {
            for (const auto& word : qt(form).split(' ', Qt::SkipEmptyParts)) {
                if (word.front().isLower()) words.append(word);
            }
        }
        return words;
    }

    const CodeView& view_;
    const KernelParts& parts_;
};

/// The selected kernel's steps. The editor shows the source that they give, as they are typed.
class SchedulePanel : public QWidget {
public:
    explicit SchedulePanel(Session& session) : session_(session) {
        status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        stack(*this, {tabs_, status_}, tabs_);
        show_text("", "");
        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        session.on<Selected>(this, [this] { view_->setReadOnly(true); });  // until it holds that attempt's
        session.on<Selected, PartsRead, EditChanged>(this, stale);
        session.on<PartSelected>(this, [this] { show_part(); });
        session.on<Selected>(this, [this] { previewed_ = {}; });
        session.on<SchedulePreviewed>(this, [this, stale](const auto& made) {
            previewed_ = made;
            stale();
        });
    }

private:
    void equip(CodeView& view) {
        new StepCompletions(view, session_.parts);
        view.setAutoCompletionSource(QsciScintilla::AcsAPIs);
        view.setAutoCompletionThreshold(2);
        view.setCallTipsStyle(QsciScintilla::CallTipsNone);
        make_action(view, "complete_step", "Complete", "Ctrl+Space", "",
                    [&view] { view.autoCompleteFromAll(); });
        set_tool_tips(*view.viewport(), [&view](QPoint position) {
            const auto* step = step_named(view.wordAtPoint(position));
            return step == nullptr ? "" : usage_of(*step);
        });
        connect(&view, &CodeView::textChanged, this, [this] {
            if (is_loading_) return;
            previewed_ = {};
            session_.work.edit_steps(typed_steps());
            send_soon_();
        });
        connect(&view, &CodeView::cursorPositionChanged, this, [this] {
            if (!is_loading_) show_status();
        });
        connect(&view, &CodeView::modificationAttempted, this,
                [this] { session_.publish(Hint{obstacle()}); });
    }

    /// Other text for the same kernel comes of a revert, which can then be undone.
    void show_text(const std::string& kernel, const std::string& text) {
        const QScopedValueRollback loading(is_loading_, true);
        if (view_ != nullptr) view_->setObjectName("");
        if (std::exchange(kernel_, kernel) == kernel && view_ != nullptr) {
            view_->setReadOnly(false);
            view_->replace_source(text);
        } else {
            tabs_->show_kernel(kernel, {{"steps.schedule", text}}, "");
        }
        view_ = &tabs_->view();
        view_->setObjectName("schedule");
        view_->setAccessibleName("schedule");
        setFocusProxy(view_);
    }

    std::optional<std::string> typed_steps() const {
        const auto typed = view_->source();
        return typed == session_.parts.steps() ? std::nullopt : std::optional(typed);
    }

    void send() {
        if (session_.work.edited_steps()) session_.work.preview();
    }

    QString obstacle() const {
        const auto* attempt = session_.selection.attempt();
        if (attempt == nullptr || !attempt->candidate.schedule)
            return "Only a kernel that the compiler wrote has a schedule.";
        if (!session_.parts.failure().empty()) return sentence(session_.parts.failure());
        return session_.work.has_edited_source() ? "The source is edited. Verify or revert that first." : "";
    }

    void refresh() {
        if (!session_.parts.are_read()) return;
        const auto edit = session_.work.edited_steps();
        if (!edit) previewed_ = {};
        show_text(session_.work.name(), edit.value_or(session_.parts.steps()));
        view_->clear_marks();
        for (const auto& remark : previewed_.remarks) view_->mark(remark);
        view_->setReadOnly(!obstacle().isEmpty());
        if (!edit) show_part();
        show_status();
    }

    void show_part() {
        const auto heading = "part " + qt(session_.parts.selected_name());
        std::vector<int> lines;
        bool is_inside = false;
        for (int line = 0; line < view_->lines(); ++line) {
            const auto text = view_->text(line).section('#', 0, 0).trimmed();
            if (text.startsWith("part ")) is_inside = text == heading;
            if (is_inside && !text.isEmpty()) lines.push_back(line + 1);
        }
        view_->mark_only(CodeView::PartLine, lines);
        if (!lines.empty() && !view_->hasFocus()) view_->go_to_line(lines.front() - 1, 1);
    }

    void show_status() {
        const auto& [remarks, cause] = previewed_;
        const auto failure =
            cause.empty() || remarks.empty()
                ? sentence(cause)
                : qformat("Line {} cannot apply, so the preview stays as it was.", remarks.back().line);
        const auto* step = step_named(view_->text(view_->cursor_line()).simplified().section(' ', 0, 0));
        status_->setText(!obstacle().isEmpty() ? obstacle()
                         : !failure.isEmpty()  ? "✗ " + failure
                         : step != nullptr && view_->hasFocus()
                             ? usage_of(*step)
                             : "Change a step, and the kernel follows. Ctrl+Space completes.");
        set_colour(*status_, failure.isEmpty() ? &Colours::muted : &Colours::bad);
    }

    Session& session_;
    SourceTabs* tabs_ = new SourceTabs([this](CodeView& view) { equip(view); });
    CodeView* view_ = nullptr;
    std::string kernel_;
    QLabel* status_ = make_remark("schedule_status");
    SchedulePreviewed previewed_;
    Act send_soon_ = debounce(*this, kPreviewDelayMilliseconds, [this] { send(); });
    bool is_loading_ = false;
};

}  // namespace

QWidget* make_schedule_panel(Session& session) { return new SchedulePanel(session); }

}  // namespace evokernel::ui
