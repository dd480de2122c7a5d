#include "ui/editor/navigation.h"

#include <QMouseEvent>
#include <QTimer>

#include "ui/dialogs/picker.h"
#include "ui/editor/api_help.h"
#include "ui/editor/symbols.h"

namespace evokernel::ui {
namespace {

constexpr qsizetype kMostSignatures = 4;
constexpr int kMostOutlined = 400;
constexpr long kLongestCall = 1500;

std::optional<OpenCall> call_at_cursor(const CodeView& view) {
    const auto cursor = view.SendScintilla(CodeView::SCI_GETCURRENTPOS);
    const auto first_line =
        view.SendScintilla(CodeView::SCI_LINEFROMPOSITION, std::max(cursor - kLongestCall, 0L));
    const auto start = view.SendScintilla(CodeView::SCI_POSITIONFROMLINE, first_line);
    return open_call_in(view.text(static_cast<int>(start), static_cast<int>(cursor)).toStdString());
}

/// A line for each signature, wrapped between its arguments. The argument that is being typed stands out in
/// the first.
void show_call_tip(CodeView& view, const QStringList& signatures, int argument) {
    const qsizetype room =
        std::max(40, view.viewport()->width() / view.fontMetrics().horizontalAdvance('0') - 12);
    QByteArray tip;
    std::pair<long, long> marked;
    for (const auto& signature : signatures.mid(0, kMostSignatures)) {
        const bool is_first = tip.isEmpty();
        if (!is_first) tip += '\n';
        int depth = 0;
        int place = -1;
        for (const char letter : signature.toUtf8()) {
            depth += letter == '(' || letter == '<' ? 1 : letter == ')' || letter == '>' ? -1 : 0;
            tip += letter;
            const bool begins = depth == 1 && (letter == '(' || (letter == ',' && place >= 0));
            if (begins && tip.size() - tip.lastIndexOf('\n') > room - 24) tip += "\n   ";
            place += begins ? 1 : 0;
            if (is_first && place == argument && depth > 0)
                marked = {begins ? tip.size() : marked.first, tip.size()};
        }
    }
    const auto line_start = view.SendScintilla(CodeView::SCI_GETLINEINDENTPOSITION, view.cursor_line());
    view.SendScintilla(CodeView::SCI_CALLTIPSHOW, static_cast<std::uintptr_t>(line_start), tip.constData());
    view.SendScintilla(CodeView::SCI_CALLTIPSETHLT, marked.first, marked.second);
    view.setAccessibleDescription(QString::fromUtf8(tip));
}

}  // namespace

void Navigation::equip(CodeView& view) {
    connect(&view, &CodeView::SCN_CHARADDED, this, [this](int letter) {
        // Later, since the view's own handler takes any tip away.
        if (letter == '(' || letter == ',' || letter == ')')
            QTimer::singleShot(0, this, &Navigation::show_signature);
    });
    intercept(*view.viewport(), QEvent::MouseButtonRelease, [this, &view](QEvent& event) {
        if (static_cast<QMouseEvent&>(event).modifiers() == Qt::ControlModifier && !view.hasSelectedText())
            QTimer::singleShot(0, this, &Navigation::go_to_definition);
        return false;
    });
}

void Navigation::ask_for_line(CodeView& view) {
    const QPointer<CodeView> shown = &view;
    open_picker(tabs_.window(), "Go to line", qformat("A line from 1 to {}", view.lines()),
                [=, this](Offers& offers) {
                    const int line = shown ? std::min(offers.typed().toInt(), shown->lines()) : 0;
                    if (line <= 0) return;
                    offers.add(qformat("Line {}: ", line) + shown->text(line - 1).trimmed(), [=, this] {
                        if (!shown) return;
                        jumps_.emplace_back(shown, shown->cursor_line());
                        shown->go_to_line(line - 1);
                        shown->setFocus();
                    });
                });
}

template <class Read, class Then>
void Navigation::by_tokens(const Read& read, const Then& then) {
    Texts texts{{"", tabs_.view().source()}};
    auto others = tabs_.kernel();
    if (auto* header = tabs_.view_of("task.h")) others.push_back({"task.h", header});
    for (const auto& [file, view] : others) {
        if (view != &tabs_.view()) texts.emplace_back(file, view->source());
    }
    job_.start(
        [=, this, texts = std::move(texts), kernel = session_.work.name()](const Job::Tell& tell,
                                                                           const std::stop_token&) {
            tell([=, this, found = read(texts)] {
                if (kernel == session_.work.name()) then(found);
            });
        },
        [this](const QString& message) { session_.fail(message); });
}

void Navigation::show_outline() {
    const auto offer = [this](const std::vector<Symbol>& symbols, Offers& offers) {
        offers.allow(kMostOutlined);
        for (const auto& symbol : symbols)
            offers.add_if_named(qformat("{}{}", symbol.name.empty() ? "" : "    ", symbol.heading),
                                [this, line = symbol.line] { jump_to({"", line}); });
    };
    by_tokens([](const Texts& texts) { return symbols_in(texts.front().second); },
              [=, this](const auto& symbols) {
                  open_picker(tabs_.window(), "Outline", "A part, a class or a function",
                              std::bind_front(offer, symbols));
              });
}

std::optional<Clangd::Question> Navigation::question() const {
    const auto& view = tabs_.view();
    if (tabs_.kernel().size() != 1 || tabs_.file_of(view).empty() || !Clangd::serves(session_.target()))
        return std::nullopt;
    Clangd::Question question{session_.selection.problem()->problem, view.source()};
    view.getCursorPosition(&question.line, &question.column);
    return question;
}

/// No file stands for the one that is showing.
void Navigation::jump_to(const SourceLine& place) try {
    jumps_.emplace_back(&tabs_.view(), tabs_.view().cursor_line());
    if (!place.file.empty() && tabs_.view_of(place.file) == nullptr)
        tabs_.add_reference(place.file, read_file(place.file), session_.target());
    if (!place.file.empty()) tabs_.setCurrentWidget(tabs_.view_of(place.file));
    tabs_.view().go_to_line(place.line - 1);
    tabs_.view().setFocus();
} catch (const Error& error) {
    session_.fail(sentence(error.what()));
}

void Navigation::go_to_definition() {
    const auto name = word_at_cursor(tabs_.view());
    if (name.isEmpty()) return session_.publish(Hint{"Put the cursor on a name first."});
    const auto arrive = [this, name](const SourceLine& place) {
        session_.publish(Hint{place.line == 0 ? "No definition of " + name + " was found." : ""});
        if (place.line > 0) jump_to(place);
    };
    const auto search = [word = name.toStdString(),
                         from = tabs_.view().cursor_line() + 1](const Texts& texts) {
        for (const auto& [file, text] : texts) {
            if (const auto line = declaration_of(text, word, file.empty() ? from : 0))
                return SourceLine{file, *line};
        }
        return SourceLine();
    };
    const auto go = [=, this, kernel = session_.work.name()](const SourceLine& place) {
        if (kernel == session_.work.name()) place.line > 0 ? arrive(place) : by_tokens(search, arrive);
    };
    const auto asked = question();
    if (!asked) return go({});
    session_.publish(Hint{"Asking clangd…"});
    clangd_.find_definition(*asked, go);
}

void Navigation::go_back() {
    std::erase_if(jumps_, [this](const auto& jump) { return tabs_.indexOf(jump.first) < 0; });
    if (jumps_.empty()) return session_.publish(Hint{"There is no jump to go back from."});
    tabs_.setCurrentWidget(jumps_.back().first);
    tabs_.view().reveal_line(jumps_.back().second);
    jumps_.pop_back();
}

void Navigation::show_signature() {
    const auto call = call_at_cursor(tabs_.view());
    if (!call) return void(tabs_.view().SendScintilla(CodeView::SCI_CALLTIPCANCEL));
    const auto show = [this, name = call->name](const QStringList& signatures) {
        const auto now = call_at_cursor(tabs_.view());
        if (!signatures.isEmpty() && now && now->name == name && !tabs_.view().isListActive() &&
            tabs_.view().can_pop_up())
            show_call_tip(tabs_.view(), signatures, now->argument);
    };
    const auto search = [name = call->name](const Texts& texts) {
        QStringList signatures;
        for (const auto& [file, text] : texts) {
            for (const auto& symbol : symbols_in(text)) {
                if (symbol.name == name) signatures.append(qt(symbol.heading));
            }
        }
        return signatures;
    };
    // What is known shows until clangd has answered.
    const auto show_known = [=, this, name = qt(call->name)](const QStringList& own) {
        show(own.isEmpty() ? documented_calls(session_, name) : own);
        if (const auto asked = question()) clangd_.find_signatures(*asked, show);
    };
    by_tokens(search, show_known);
}

}  // namespace evokernel::ui
