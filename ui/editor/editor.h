#pragma once

#include <QTabWidget>

#include "core/domain/source.h"
#include "ui/editor/find_bar.h"
#include "ui/session/session.h"

namespace evokernel::ui {

/// Shows the selected attempt's kernel, with a tab for each file of a project, or the selected problem's
/// task. An edit is kept for each attempt until it is verified, so neither a live run nor a change of
/// selection loses it.
class Editor : public QWidget {
public:
    explicit Editor(Session& session);

    CodeView& view() const;
    FindBar& find_bar() const { return *find_bar_; }

    /// The candidate as it is showing, its files joined.
    Source source() const;

    /// Whether it has the keyboard, and an edit that is not verified.
    bool is_being_edited() const;

    /// Sends the text to be verified, as a child of the attempt that it came from.
    void verify();
    void compile();
    void go_to_finding(bool forwards);

private:
    CodeView& view_at(int tab) const;
    void show_selection();
    void show_files(const ProjectFiles& files, bool is_editable);
    void show_verdict(const Verdict& verdict);
    void show_status(const QString& text, GateStatus status = GateStatus::Skipped);
    void note_edit();
    void revert();
    void follow_hand_edit(const Attempt& attempt);
    void follow_compile(const events::Compiled& result);

    Session& session_;
    QTabWidget* tabs_;
    FindBar* find_bar_;
    QLabel* status_;
    QAction* revert_;
    QWidget* footer_;
    std::vector<std::string> files_;  ///< by tab
    Source shown_;
    bool is_loading_ = false;
    bool is_waiting_ = false;  ///< for the engine to verify or compile
};

}  // namespace evokernel::ui
