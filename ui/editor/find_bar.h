#pragma once

#include <QWidget>

#include <functional>

class QLineEdit;

namespace evokernel::ui {

class CodeView;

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
    QLineEdit* wanted_;
    QLineEdit* replacement_;
    QAction* matches_case_;
    QAction* whole_words_;
};

}  // namespace evokernel::ui
