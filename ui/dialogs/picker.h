#pragma once

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// The choices for what has been typed so far.
class Offers {
public:
    explicit Offers(const QString& typed) : typed_(typed), words_(typed.split(' ', Qt::SkipEmptyParts)) {}

    const QString& typed() const { return typed_; }
    void add(const QString& text, Act act) { choices.emplace_back(text, std::move(act)); }

    /// `add_if_named` takes so many more, each if its text has all the typed words.
    void allow(int more) { room_ = more; }
    bool has_room() const { return room_ > 0; }
    void add_if_named(const QString& text, Act act);

    std::vector<std::pair<QString, Act>> choices;

private:
    QString typed_;
    QStringList words_;
    int room_ = 0;
};

/// A line to type in, over a list that `offer` fills at each key.
void open_picker(QWidget* window, const QString& title, const QString& placeholder,
                 std::function<void(Offers&)> offer);

}  // namespace evokernel::ui
