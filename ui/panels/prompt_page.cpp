#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QScrollBar>
#include <QTextBlock>

#include <set>

#include "core/base/hash.h"
#include "core/llm/chat.h"
#include "core/service/explanation.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

/// The name under which what the user types for a call is kept: its prompt while that is held, and then its
/// reply, which outlasts a prompt that is written anew on opening.
std::string typing_for(const Call& call) {
    return call.is_held ? "prompt-" + content_hash({call.call, call.text}) : "reply-" + call.problem;
}

/// A call's prompt and reply: live, or as the selected attempt recorded them.
class PromptPage : public QWidget {
public:
    explicit PromptPage(Session& session) : session_(session) {
        auto* parts = make_splitter(Qt::Vertical, prompt_, reply_, {300, 200});
        choice_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        auto* sections = new QToolButton;
        sections->setText("Go to ");
        sections->setToolTip("Go to a section of the prompt");
        sections->setPopupMode(QToolButton::InstantPopup);
        sections->setMenu(sections_);
        sections_->setObjectName("prompt_sections");
        connect(sections_, &QMenu::aboutToShow, this, &PromptPage::list_sections);
        stack(*this,
              {make_row({choice_, sections, make_button(copy_), make_button(rewrite_), make_button(send_)}),
               parts, status_},
              parts);
        setFocusProxy(prompt_);

        for (auto* box : {prompt_, reply_}) {
            box->setFrameShape(QFrame::NoFrame);
            connect(box, &QPlainTextEdit::textChanged, this, [this, box] { keep_typing(*box); });
        }
        connect(choice_, &QComboBox::activated, this,
                [this] { turn_to(choice_->currentData().toString().toStdString()); });
        session.on<events::Prompted, events::CallEnded, events::StateChanged>(this,
                                                                              [this] { follow_calls(); });
        session.on<events::ReplyGrew>(
            this, [this](const auto& grew) { append_to_reply(grew.call, qt(grew.piece)); });
        session.on<Selected>(this, [this] {
            const bool stays =
                live() != nullptr && (live()->needs_person() || session_.selection.is_following());
            if (!stays) turn_to("");
        });
        session.on<PanelWanted>(this, [this](const auto& wanted) {
            if (wanted.name != "prompt" || wanted.line == 0) return;
            turn_to("");
            wanted_line_ = wanted.line;
        });
    }

private:
    const Call* live() const {
        const auto found = std::ranges::find(session_.calls(), call_, &Call::call);
        return found == session_.calls().end() ? nullptr : &*found;
    }

    void keep_typing(const QPlainTextEdit& box) {
        if (!typing_.empty() && !box.isReadOnly())
            session_.keep_edit(typing_, box.toPlainText().toStdString());
    }

    /// What was typed for a call is dropped once that has moved on, and never because the window closes.
    void drop_spent_typing() {
        std::set<std::string> awaited;
        for (const auto& call : session_.calls()) {
            if (call.needs_person()) awaited.insert(typing_for(call));
        }
        for (const auto& name : std::exchange(awaited_, awaited)) {
            if (!awaited.contains(name)) session_.keep_edit(name, std::nullopt);
        }
        if (!awaited.contains(typing_)) typing_.clear();
    }

    void turn_to(const std::string& call) {
        call_ = call;
        stale_();
    }

    void follow_calls() {
        const auto& calls = session_.calls();
        drop_spent_typing();
        const auto* record = session_.selection.problem();
        const bool is_busy = live() != nullptr && live()->needs_person();
        auto next = std::ranges::find_if(calls, &Call::needs_person);
        if (next == calls.end() && record != nullptr && session_.selection.is_following())
            next = std::ranges::find(calls, record->problem.id, &Call::problem);
        list_calls();
        if (is_busy && typing_ == typing_for(*live())) return;
        if (is_busy) return stale_();
        // A reply that has ended stays in view while its kernel is verified.
        if (next == calls.end()) return show_status();
        turn_to(next->call);
    }

    void list_calls() {
        choice_->clear();
        choice_->addItem("The selected attempt", "");
        for (const auto& call : session_.calls()) {
            choice_->addItem(qformat("{}: {}", session_.label_of(call.problem),
                                     call.is_held         ? "held"
                                     : call.awaits_person ? "awaits your reply"
                                                          : "being answered"),
                             qt(call.call));
        }
        choice_->setCurrentIndex(std::max(choice_->findData(qt(call_)), 0));
    }

    void refresh() {
        typing_.clear();
        const auto* call = live();
        const auto* attempt = session_.selection.attempt();
        loaded_ = call_ = call == nullptr ? "" : call->call;
        const bool is_held = call != nullptr && call->is_held;
        const auto typing = call != nullptr && call->needs_person() ? typing_for(*call) : "";
        const auto typed = typing.empty() ? std::nullopt : session_.edit(typing);
        const auto shown = call != nullptr      ? Dialogue{"", call->text, call->reply}
                           : attempt != nullptr ? attempt->dialogue.value_or(Dialogue{})
                                                : Dialogue{};
        const bool takes_reply = call != nullptr && call->awaits_person && !call->is_held;
        prompt_->setReadOnly(!is_held);
        prompt_->setPlainText(qt(is_held ? typed.value_or(shown.prompt) : shown.prompt));
        reply_->setVisible(!is_held);
        reply_->setReadOnly(!takes_reply);
        reply_->setPlaceholderText(takes_reply ? "Paste the model's reply here." : "The reply");
        reply_->setPlainText(qt(takes_reply ? typed.value_or("") : shown.transcript()));
        typing_ = typing;
        if (const int line = std::exchange(wanted_line_, 0); line > 0) show_line(line - 1);
        list_calls();
        show_status();
    }

    void show_line(int line) {
        QTextCursor cursor(prompt_->document()->findBlockByNumber(line));
        // A selection would be lost to the first key that is typed.
        if (prompt_->isReadOnly()) cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        prompt_->setTextCursor(cursor);
        prompt_->centerCursor();
    }

    void list_sections() {
        sections_->clear();
        bool is_code = false;
        for (auto block = prompt_->document()->begin(); block.isValid(); block = block.next()) {
            const auto text = block.text();
            if (text.startsWith("```")) is_code = !is_code;
            if (is_code || !(text.startsWith("# ") || text.startsWith("## "))) continue;
            const QString indent = text.startsWith("##") ? "    " : "";
            sections_->addAction(indent + caption(text.section(' ', 1).left(70)), this,
                                 [this, line = block.blockNumber()] {
                                     show_line(line);
                                     prompt_->setFocus();
                                 });
        }
    }

    void append_to_reply(const std::string& call, const QString& piece) {
        if (call != loaded_ || !reply_->isReadOnly()) return;
        auto& bar = *reply_->verticalScrollBar();
        const bool is_at_end = bar.value() == bar.maximum();
        QTextCursor cursor(reply_->document());
        cursor.movePosition(QTextCursor::End);
        cursor.insertText(piece);
        if (is_at_end) bar.setValue(bar.maximum());
        show_status();
    }

    QString status_of(const Call& call) const {
        const auto size = fmt::format("The prompt is about {} tokens.", estimated_tokens(call.text));
        if (call.is_held)
            return qformat("Held for {}: edit it if you like, then send it. {}", call.model, size);
        if (call.awaits_person) return qformat("Copy the prompt to a chat, and paste its reply. {}", size);
        return qformat("{} is answering: about {} tokens so far. {}", call.model,
                       call.reply.empty() ? 0 : estimated_tokens(call.reply), size);
    }

    void show_status() {
        const auto* call = live();
        const auto* attempt = session_.selection.attempt();
        if (call != nullptr)
            status_->setText(status_of(*call));
        else if (!loaded_.empty())
            status_->setText("The call has ended.");
        else if (attempt == nullptr)
            status_->setText("A model's prompt and reply appear here.");
        else if (attempt->dialogue)
            status_->setText(qformat("#{}, by {}. {}", attempt->number, attempt->author.name,
                                     describe_usage(attempt->usage)));
        else
            status_->setText(
                qformat("#{} has no prompt: {}.", attempt->number,
                        attempt->by_hand() ? "it is a hand edit" : "the built-in generator applies recipes"));
        send_->setText(call != nullptr && call->awaits_person && !call->is_held ? "Send reply"
                                                                                : "Send prompt");
        allow_unless(*send_,
                     because(call == nullptr || !call->needs_person(), "No call is waiting for you."));
        allow_unless(*rewrite_,
                     because(call == nullptr || !call->is_held, "Only a held prompt can be written again."));
        allow_unless(*copy_, because(prompt_->document()->isEmpty(), "There is no prompt."));
    }

    void send() {
        const auto* call = live();
        if (call == nullptr) return;
        const auto typed = session_.edit(typing_for(*call));
        if (call->is_held)
            session_.post(commands::SendPrompt{call_, typed.value_or(call->text)});
        else
            session_.post(commands::PasteReply{call_, typed.value_or("")});
        status_->setText("Sent.");
    }

    Session& session_;
    std::string call_;    ///< empty for the selected attempt
    std::string loaded_;  ///< the call that the boxes hold
    std::string typing_;  ///< the name of what is typed in them, if they take typing
    int wanted_line_ = 0;
    std::set<std::string> awaited_;
    QComboBox* choice_ = make_choice("call", {});
    QPlainTextEdit* prompt_ = make_text_box("prompt_text", "The prompt");
    QPlainTextEdit* reply_ = make_text_box("reply_text");
    QMenu* sections_ = new QMenu(this);
    QLabel* status_ = make_remark("call_status");
    QAction* copy_ = make_action(*this, "copy_prompt", "Copy prompt", "Ctrl+Shift+C", "Copy the whole prompt",
                                 [this] { QApplication::clipboard()->setText(prompt_->toPlainText()); });
    QAction* rewrite_ =
        make_action(*this, "rewrite_prompt", "Write again", "",
                    "Drop this prompt, and write it with the pins, bans and note as they stand now",
                    [this] { session_.post(commands::RewritePrompt{call_}); });
    QAction* send_ = make_action(*this, "send", "Send prompt", "Ctrl+Return", "Send it", [this] { send(); });
    Act stale_ = refresh_lazily(*this, [this] { refresh(); });
};

}  // namespace

QWidget* make_prompt_page(Session& session) { return new PromptPage(session); }

}  // namespace evokernel::ui
