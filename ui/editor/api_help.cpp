#include "ui/editor/api_help.h"

#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>

#include <QRegularExpression>

#include "ui/editor/code_view.h"
#include "ui/session/session.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {
namespace {

/// Calls `visit` with each name that the target's templates document, without its scope.
template <class Visit>
void for_each_name(const Session& session, const Visit& visit) {
    for (const int position : session.memory().api_templates()) {
        const auto& row = session.memory().at(position);
        if (!session.memory().stands_for(row, session.target()) || row.item.steering == Steering::Retired)
            continue;
        for (const std::string_view name : row.item.names) visit(name.substr(name.rfind(':') + 1), row.item);
    }
}

const MemoryItem* template_for(const Session& session, const QString& word) {
    const MemoryItem* found = nullptr;
    for_each_name(session, [&, wanted = word.toStdString()](std::string_view name, const MemoryItem& item) {
        if (found == nullptr && name == wanted) found = &item;
    });
    return found;
}

/// The template's lines that speak of `word`, or its beginning.
QString help_on(const MemoryItem& item, const QString& word) {
    const auto lines = qt(item.text).split('\n');
    const auto about = lines.filter(word);
    return qt(item.title) + "\n\n" + (about.isEmpty() ? lines : about).mid(0, 8).join('\n') +
           "\n\nF1 opens the whole template.";
}

class Completions : public QsciAbstractAPIs {
public:
    Completions(const CodeView& view, const Session& session)
        : QsciAbstractAPIs(view.findChild<QsciLexerCPP*>()), view_(view), session_(session) {}

    void updateAutoCompletionList(const QStringList& context, QStringList& list) override {
        if (context.isEmpty() || context.back().isEmpty() || !view_.can_pop_up()) return;
        for_each_name(session_, [&](std::string_view name, const MemoryItem&) {
            if (qt(name).startsWith(context.back()) && !list.contains(qt(name))) list.append(qt(name));
        });
    }

    QStringList callTips(const QStringList&, int, QsciScintilla::CallTipsStyle, QList<int>&) override {
        return {};
    }

private:
    const CodeView& view_;
    const Session& session_;
};

}  // namespace

QStringList documented_calls(const Session& session, const QString& name) {
    const auto* item = template_for(session, name);
    if (item == nullptr) return {};
    const QRegularExpression call("\\b" + QRegularExpression::escape(name) +
                                  R"((<[^()\n]*>)?(\((?:[^()]|(?2))*\)))");
    QStringList calls;
    for (const auto& match : call.globalMatch(qt(item->text))) calls.append(match.captured().simplified());
    calls.removeDuplicates();
    return calls;
}

QString word_at_cursor(const CodeView& view) {
    int line = 0;
    int column = 0;
    view.getCursorPosition(&line, &column);
    return view.wordAtLineIndex(line, column);
}

void add_api_help(CodeView& view, Session& session) {
    new Completions(view, session);
    view.setAutoCompletionSource(QsciScintilla::AcsAPIs);
    view.setAutoCompletionThreshold(3);
    view.setCallTipsStyle(QsciScintilla::CallTipsNone);
    make_action(view, "complete", "Complete", "Ctrl+Space", "", [&view] { view.autoCompleteFromAll(); });
    make_action(view, "api_help", "Help on this name", "F1", "", [&view, &session] {
        const auto* item = template_for(session, word_at_cursor(view));
        if (item == nullptr) return session.publish(PanelWanted{"help"});
        session.selection.open_item(item->id);
    });
    set_tool_tips(*view.viewport(), [&view, &session](QPoint position) {
        const auto word = view.wordAtPoint(position);
        const auto* item = template_for(session, word);
        return item == nullptr ? "" : help_on(*item, word);
    });
}

}  // namespace evokernel::ui
