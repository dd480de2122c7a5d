#pragma once

#include "ui/window/docks.h"

class QTabWidget;

namespace evokernel::ui {

class Editor;

/// Lays out the pages and the docks, and remembers where the user put them.
class MainWindow : public QMainWindow {
public:
    /// Told of a folder that the user chooses.
    using OpenWorkspace = std::function<void(const fs::path&)>;

    MainWindow(Session& session, const OpenWorkspace& open_workspace);

    Editor& editor() const { return *editor_; }

    /// Brings a page or a dock forward.
    void reveal(const QString& name);

    /// One for each layout and each panel, and those that widen and split the page. Gives those that are for
    /// the toolbar.
    QList<QAction*> add_layout_commands(QMenu& menu);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void add_pages();
    void fit_screen();
    void arrange(Purpose purpose);
    void keep_kernel_in_view(bool keeps);
    void mark_waiting_prompt();

    /// Null for a dock.
    QWidget* page(const QString& name) const;

    Session& session_;
    Editor* editor_;
    QTabWidget* tabs_;
    QSplitter* middle_;
    Docks* docks_;
    std::vector<Panel> pages_;
    QAction* widen_ = nullptr;
    QAction* split_ = nullptr;
    QList<QAction*> layouts_;
};

}  // namespace evokernel::ui
