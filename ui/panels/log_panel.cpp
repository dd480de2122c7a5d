#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTime>

#include "ui/panels/panels.h"
#include "ui/parts/widgets.h"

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
        connect(&session, &Session::logged, this, [this](const QString& text) {
            if (entries_.size() == kMostLines) entries_.removeFirst();
            entries_.append(QTime::currentTime().toString("HH:mm:ss ") + text.left(kLongestEntry));
            if (entries_.back().contains(filter_->text(), Qt::CaseInsensitive))
                view_->appendPlainText(entries_.back());
        });
        connect(filter_, &QLineEdit::textChanged, this, [this](const QString& wanted) {
            view_->setPlainText(entries_.filter(wanted, Qt::CaseInsensitive).join('\n'));
            view_->moveCursor(QTextCursor::End);
        });
    }

private:
    QPlainTextEdit* view_ = make_text_box("log");
    QLineEdit* filter_ = new QLineEdit;
    QStringList entries_;
};

}  // namespace

QWidget* make_log_panel(Session& session) { return new LogPanel(session); }

}  // namespace evokernel::ui
