#include "ui/dialogs/task_fields.h"

#include "core/backend/target.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/domain/varying.h"

namespace evokernel::ui {
namespace {

Sizes sizes_in(const QString& typed) {
    Sizes sizes;
    for (const auto& setting : parts_of(typed, ", ")) {
        const auto value = qt(setting).section('=', 1).toLongLong();
        if (value < 1 || setting.starts_with('='))
            throw InputError("'{}': set a size as NAME=N, with a whole number from 1", setting);
        sizes[setting.substr(0, setting.find('='))] = value;
    }
    return sizes;
}

}  // namespace

TaskFields::TaskFields(const TaskOptions& first)
    : target_(make_choice("target", qt(target_names()), qt(first.target))),
      chip_(make_line("chip", "Chip: 910B2", qt(first.chip))),
      fit_(make_choice("fit", QStringList{"the target's default"} + qt(names_of<Fit>()),
                       first.fit ? qt(name_of(*first.fit)) : "")),
      dtype_(make_choice("dtype", {"the task's own", "float32", "float16", "bfloat16", "float64"},
                         first.dtype ? qt(name_of(*first.dtype)) : "")),
      eval_(new QCheckBox("&Evaluation mode")),
      set_(make_line("sizes", "Optional; such as rows=1024, columns=512", qt(format_sizes(first.overrides)))),
      vary_(make_line("varying", "Optional; such as tokens=1,128,8192; or with weights, tokens=1:8,128",
                      qt(join(mapped(first.varying, format_varying), "; ")))) {
    for (auto* choice : {target_, dtype_}) choice->setMinimumContentsLength(14);
    eval_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    eval_->setChecked(first.eval);
    const auto refresh = [chip = chip_, target = target_] {
        allow_unless(*chip, because(!target->currentText().toStdString().ends_with(kEmulatedSuffix),
                                    "Only the emulator models a chip of your choice."));
    };
    QObject::connect(target_, &QComboBox::currentTextChanged, chip_, refresh);
    refresh();
}

void TaskFields::add_to(QFormLayout& form) const {
    form.addRow("&Target", make_row({target_, chip_}, 0));
    form.addRow("Type", make_row({dtype_, eval_}, 0));
    form.addRow("&Fit sizes to", fit_);
    form.addRow("&Set sizes", set_);
    form.addRow("&Vary sizes", vary_);
}

TaskOptions TaskFields::options() const {
    TaskOptions options{.target = target_->currentText().toStdString(),
                        .overrides = sizes_in(set_->text()),
                        .eval = eval_->isChecked()};
    if (fit_->currentIndex() > 0) options.fit = parse_name<Fit>(fit_->currentText().toStdString());
    if (dtype_->currentIndex() > 0) options.dtype = parse_name<DType>(dtype_->currentText().toStdString());
    if (chip_->isEnabled()) options.chip = chip_->text().trimmed().toStdString();
    for (const auto& setting : parts_of(vary_->text(), ";")) add_varying(setting, options.varying);
    return options;
}

}  // namespace evokernel::ui
