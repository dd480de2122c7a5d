#include <QApplication>
#include <QDialog>
#include <QKeyEvent>
#include <QListWidget>

#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/window/commands.h"

namespace evokernel::ui {
namespace {

constexpr int kMostOfAKind = 20;

class Locator : public QDialog {
public:
    Locator(Session& session, QWidget* window) : QDialog(window), session_(session) {
        setObjectName("locator");
        setWindowTitle("Go to");
        setAttribute(Qt::WA_DeleteOnClose);
        resize(72 * fontMetrics().horizontalAdvance('0'), 20 * fontMetrics().height());
        found_->setFocusPolicy(Qt::NoFocus);
        found_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        stack(*this, {make_row({wanted_}), found_}, found_);
        setFocusProxy(wanted_);
        connect(wanted_, &QLineEdit::textChanged, this, &Locator::search);
        connect(wanted_, &QLineEdit::returnPressed, this, &Locator::choose);
        connect(found_, &QListWidget::itemClicked, this, &Locator::choose);
        intercept(*wanted_, QEvent::KeyPress, [this](QEvent& event) {
            const int key = static_cast<QKeyEvent&>(event).key();
            return (key == Qt::Key_Up || key == Qt::Key_Down) && QApplication::sendEvent(found_, &event);
        });
        search();
    }

private:
    void search() {
        found_->clear();
        acts_.clear();
        const auto words = wanted_->text().split(' ', Qt::SkipEmptyParts);
        int room = 0;
        const auto offer = [&](const QString& text, const auto& act) {
            if (!std::ranges::all_of(
                    words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }) ||
                room-- <= 0)
                return;
            found_->addItem(text);
            acts_.emplace_back(act);
        };
        room = kMostOfAKind;
        for (int row = 0; row < std::ssize(session_.problems()) && room > 0; ++row)
            offer("Task: " + qt(session_.problems()[row].problem.label()),
                  [&session = session_, row] { session.selection.go_to(session.best_of(row)); });
        room = kMostOfAKind;
        for (auto* action : commands_of(*parentWidget())) {
            if (action->isEnabled())
                offer("Command: " + name_of_command(*action) + "   " + action->shortcut().toString(),
                      [action] { action->trigger(); });
        }
        room = kMostOfAKind;
        if (const auto* record = session_.selection.problem()) {
            for (const auto& attempt : record->attempts) {
                offer(qformat("Attempt: #{} {} {}", attempt.number, attempt.short_commit(),
                              attempt.candidate.summary),
                      [&session = session_,
                       place = Place{session_.selection.place().problem, attempt.number - 1}] {
                          session.selection.go_to(place);
                      });
            }
        }
        room = kMostOfAKind;
        const auto& memory = session_.memory();
        for (int position = 0; position < memory.size() && room > 0; ++position) {
            const auto& row = memory.at(position);
            if (!memory.stands_for(row, session_.target())) continue;
            offer("Item: " + qt(row.item.title),
                  [&session = session_, &row] { session.selection.open_item(row.item.id); });
        }
        found_->setCurrentRow(0);
    }

    void choose() {
        if (found_->currentRow() < 0) return;
        QMetaObject::invokeMethod(&session_, acts_[found_->currentRow()], Qt::QueuedConnection);
        accept();
    }

    Session& session_;
    QLineEdit* wanted_ = make_line("locator_text", "A task, an attempt, an item or a command");
    QListWidget* found_ = new QListWidget;
    std::vector<Act> acts_;
};

}  // namespace

void open_locator(Session& session, QWidget* window) { (new Locator(session, window))->open(); }

}  // namespace evokernel::ui
