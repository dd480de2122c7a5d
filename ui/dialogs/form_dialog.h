#pragma once

#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// A form over OK and Cancel. It stays open, and says why, if `submit` throws an Error.
class FormDialog : public QDialog {
public:
    FormDialog(const QString& name, const QString& title, const QString& verb, QWidget* parent);

    void accept() override;

protected:
    virtual void submit() = 0;

    QFormLayout& form() const { return *form_; }

private:
    QFormLayout* form_;
    QLabel* complaint_;
};

/// One that Enter does not press.
QWidget* make_push_button(const QString& name, const QString& text, const Act& act);

QLineEdit* make_line(const QString& name, const QString& placeholder = {}, const QString& text = {});

/// `line` with buttons that fill it from a file dialog. An empty `filter` offers no files.
QWidget* with_browsing(QWidget* field, QLineEdit* line, const QString& filter, bool offers_folders);

/// The parts of a line between any of `separators`, trimmed.
std::vector<std::string> parts_of(const QString& text, const QString& separators);

}  // namespace evokernel::ui
