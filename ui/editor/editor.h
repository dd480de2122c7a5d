#pragma once

#include "ui/editor/find_bar.h"
#include "ui/editor/navigation.h"

namespace evokernel::ui {

/// Shows the working copy, with its verdict, its breakpoints and the selected part marked. The task and
/// task.h are in the tabs after it.
class Editor : public QWidget {
public:
    explicit Editor(Session& session);

    CodeView& view() const { return tabs_->view(); }
    FindBar& find_bar() const { return *find_bar_; }
    Navigation& navigation() { return navigation_; }

    /// Whether it has the keyboard, and an edit that is not verified.
    bool is_being_edited() const;

    /// Has the working copy verified, under the name that it was given here.
    void verify();
    void go_to_finding(bool forwards);
    void toggle_breakpoint(int line);

private:
    void equip(CodeView& view);
    void show_copy();
    void show_references(const Problem& problem);
    void show_verdict(const Verdict& verdict);
    void show_part(bool goes_there);
    void show_pause();
    void show_status(const QString& text, GateStatus status = GateStatus::Skipped);
    void show_edit_status();
    void show_result(const QString& name, const Verdict& verdict);
    void note_typing();
    void note_breakpoints();
    void revert();
    void follow_compile(const events::Compiled& result);

    Session& session_;
    WorkingCopy& work_ = session_.work;
    SourceTabs* tabs_;
    Navigation navigation_;
    FindBar* find_bar_;
    QLabel* status_;
    QLineEdit* name_;
    QAction* revert_;
    QToolButton* skeleton_;
    QWidget* edit_controls_;
    QWidget* footer_;
    std::string name_shown_;
    std::string referred_to_;  ///< what the tabs after the kernel's were filled for
    bool is_loading_ = false;
    bool is_waiting_ = false;  ///< for the engine to verify or compile
};

}  // namespace evokernel::ui
