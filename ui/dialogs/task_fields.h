#pragma once

#include <QCheckBox>

#include "core/domain/problem.h"
#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {

/// The rows of a form that make a problem of a task: its target, chip, type and sizes.
class TaskFields {
public:
    explicit TaskFields(const TaskOptions& first);

    void add_to(QFormLayout& form) const;

    /// Throws InputError.
    TaskOptions options() const;

private:
    QComboBox* target_;
    QLineEdit* chip_;
    QComboBox* fit_;
    QComboBox* dtype_;
    QCheckBox* eval_;
    QLineEdit* set_;
    QLineEdit* vary_;
};

}  // namespace evokernel::ui
