#include "ui/dialogs/picker.h"

#include <QApplication>
#include <QKeyEvent>
#include <QListWidget>

#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {
namespace {

class Picker : public QDialog {
public:
    Picker(QWidget* window, const QString& placeholder, std::function<void(Offers&)> offer)
        : QDialog(window), offer_(std::move(offer)), wanted_(make_line("picker_text", placeholder)) {
        setObjectName("picker");
        setAttribute(Qt::WA_DeleteOnClose);
        resize(72 * fontMetrics().horizontalAdvance('0'), 20 * fontMetrics().height());
        found_->setFocusPolicy(Qt::NoFocus);
        found_->setUniformItemSizes(true);
        found_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        stack(*this, {make_row({wanted_}), found_}, found_);
        setFocusProxy(wanted_);
        connect(wanted_, &QLineEdit::textChanged, this, &Picker::search);
        connect(wanted_, &QLineEdit::returnPressed, this, &Picker::choose);
        connect(found_, &QListWidget::itemClicked, this, &Picker::choose);
        intercept(*wanted_, QEvent::KeyPress, [this](QEvent& event) {
            const int key = static_cast<QKeyEvent&>(event).key();
            return (key == Qt::Key_Up || key == Qt::Key_Down) && QApplication::sendEvent(found_, &event);
        });
        search();
    }

private:
    void search() {
        offers_ = Offers(wanted_->text());
        offer_(offers_);
        found_->clear();
        for (const auto& [text, act] : offers_.choices) found_->addItem(text);
        found_->setCurrentRow(0);
    }

    void choose() {
        if (found_->currentRow() < 0) return;
        QMetaObject::invokeMethod(parent(), offers_.choices[found_->currentRow()].second,
                                  Qt::QueuedConnection);
        accept();
    }

    std::function<void(Offers&)> offer_;
    QLineEdit* wanted_;
    QListWidget* found_ = new QListWidget;
    Offers offers_{""};
};

}  // namespace

void Offers::add_if_named(const QString& text, Act act) {
    const auto has = [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); };
    if (std::ranges::all_of(words_, has) && room_-- > 0) add(text, std::move(act));
}

void open_picker(QWidget* window, const QString& title, const QString& placeholder,
                 std::function<void(Offers&)> offer) {
    auto* picker = new Picker(window, placeholder, std::move(offer));
    picker->setWindowTitle(title);
    picker->open();
}

}  // namespace evokernel::ui
