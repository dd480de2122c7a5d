#include "ui/dialogs/form_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPushButton>
#include <QRegularExpression>

#include "core/base/error.h"

namespace evokernel::ui {

FormDialog::FormDialog(const QString& name, const QString& title, const QString& verb, QWidget* parent)
    : QDialog(parent->window()), form_(new QFormLayout), complaint_(make_label("complaint")) {
    setObjectName(name);
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(72 * fontMetrics().horizontalAdvance('0'));
    set_colour(*complaint_, &Colours::bad);
    complaint_->hide();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(verb);
    for (auto* button : buttons->buttons()) button->setIcon({});
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form_, 1);
    layout->addWidget(complaint_);
    layout->addWidget(buttons);
}

void FormDialog::accept() try {
    submit();
    QDialog::accept();
} catch (const std::runtime_error& error) {
    complaint_->setText("✗ " + qt(error.what()));
    complaint_->show();
}

QWidget* make_push_button(const QString& name, const QString& text, const Act& act) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, button, act);
    return button;
}

QLineEdit* make_line(const QString& name, const QString& placeholder, const QString& text) {
    auto* line = new QLineEdit(text);
    line->setObjectName(name);
    line->setAccessibleName(name);
    line->setPlaceholderText(placeholder);
    return line;
}

QWidget* with_browsing(QWidget* field, QLineEdit* line, const QString& filter, bool offers_folders) {
    std::vector<QWidget*> parts{field};
    field->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    const auto add = [&](const QString& text, const auto& choose) {
        parts.push_back(make_push_button("browse", text, [=] {
            if (const QString path = choose(); !path.isEmpty()) line->setText(path);
        }));
    };
    if (!filter.isEmpty())
        add("File…", [=] { return QFileDialog::getOpenFileName(line, "Choose a file", {}, filter); });
    if (offers_folders)
        add("Folder…", [=] { return QFileDialog::getExistingDirectory(line, "Choose a folder"); });
    auto* row = make_row(parts, 0);
    row->setFocusProxy(field);
    return row;
}

std::vector<std::string> parts_of(const QString& text, const QString& separators) {
    std::vector<std::string> parts;
    for (const auto& part :
         text.split(QRegularExpression("[" + QRegularExpression::escape(separators) + "]"))) {
        if (!part.trimmed().isEmpty()) parts.push_back(part.trimmed().toStdString());
    }
    return parts;
}

}  // namespace evokernel::ui
