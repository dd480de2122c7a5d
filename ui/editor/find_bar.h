#pragma once

#include <QLineEdit>

#include "ui/editor/code_view.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Find and replace in whichever view `current` gives.
class FindBar : public QWidget {
public:
    explicit FindBar(std::function<CodeView*()> current);

    void open();
    void find(bool forwards);

private:
    bool search(bool forwards, bool wraps, int line, int column);
    void replace_one();
    void replace_all();

    std::function<CodeView*()> current_;
    QLineEdit* wanted_ = new QLineEdit;
    QLineEdit* replacement_ = new QLineEdit;
    QAction* matches_case_ = make_action(*this, "match_case", "Aa", "", "Match case", [] {});
    QAction* whole_words_ = make_action(*this, "whole_words", "Word", "", "Match whole words", [] {});
};

}  // namespace evokernel::ui
