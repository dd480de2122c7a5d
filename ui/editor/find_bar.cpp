#include "ui/editor/find_bar.h"

namespace evokernel::ui {

FindBar::FindBar(std::function<CodeView*()> current) : current_(std::move(current)) {
    wanted_->setObjectName("find_text");
    wanted_->setPlaceholderText("Find");
    replacement_->setObjectName("replace_text");
    replacement_->setPlaceholderText("Replace with");
    matches_case_->setCheckable(true);
    whole_words_->setCheckable(true);
    const auto button = [this](const QString& name, const QString& text, const QString& keys,
                               const QString& meaning, const Act& act) {
        return make_button(make_action(*this, name, text, keys, meaning, act));
    };
    auto* row = make_row(
        {wanted_, button("find_up", "↑", "Shift+Return", "Find the previous", [this] { find(false); }),
         button("find_down", "↓", "", "Find the next (Enter)", [this] { find(true); }),
         make_button(matches_case_), make_button(whole_words_), replacement_,
         button("replace", "Replace", "", "Replace this one, and find the next", [this] { replace_one(); }),
         button("replace_all", "All", "", "Replace every one", [this] { replace_all(); }),
         button("close_find", "✕", "Esc", "Close", [this] {
             hide();
             current_()->setFocus();
         })});
    stack(*this, {row}, row);
    setTabOrder(wanted_, replacement_);
    connect(wanted_, &QLineEdit::returnPressed, this, [this] { find(true); });
    connect(replacement_, &QLineEdit::returnPressed, this, &FindBar::replace_one);
    connect(wanted_, &QLineEdit::textEdited, this, [this] {
        // The match that is showing may well go on matching.
        current_()->SendScintilla(CodeView::SCI_SETEMPTYSELECTION,
                                  current_()->SendScintilla(CodeView::SCI_GETSELECTIONSTART));
        find(true);
    });
    hide();
}

void FindBar::open() {
    if (const auto selected = current_()->selectedText(); !selected.isEmpty() && !selected.contains('\n'))
        wanted_->setText(selected);
    show();
    wanted_->setFocus();
    wanted_->selectAll();
}

bool FindBar::search(bool forwards, bool wraps, int line, int column) {
    return current_()->findFirst(wanted_->text(), false, matches_case_->isChecked(),
                                 whole_words_->isChecked(), wraps, forwards, line, column);
}

void FindBar::find(bool forwards) {
    auto& view = *current_();
    int line = 0;
    int column = 0;
    view.lineIndexFromPosition(
        static_cast<int>(
            view.SendScintilla(forwards ? CodeView::SCI_GETSELECTIONEND : CodeView::SCI_GETSELECTIONSTART)),
        &line, &column);
    QPalette palette;
    if (!search(forwards, true, line, column) && !wanted_->text().isEmpty())
        palette.setColor(QPalette::Base, colours().tint(colours().bad));
    wanted_->setPalette(palette);
}

void FindBar::replace_one() {
    auto& view = *current_();
    const auto sensitivity = matches_case_->isChecked() ? Qt::CaseSensitive : Qt::CaseInsensitive;
    if (view.hasSelectedText() && !view.isReadOnly() &&
        view.selectedText().compare(wanted_->text(), sensitivity) == 0)
        view.replaceSelectedText(replacement_->text());
    find(true);
}

void FindBar::replace_all() {
    auto& view = *current_();
    if (view.isReadOnly()) return;
    view.beginUndoAction();
    for (bool is_found = search(true, false, 0, 0); is_found; is_found = view.findNext())
        view.replace(replacement_->text());
    view.endUndoAction();
}

}  // namespace evokernel::ui
