#pragma once

#include <QMainWindow>

#include "ui/session/session.h"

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

    /// One for each panel, and those that widen the page and reset the layout.
    void add_layout_commands(QMenu& menu);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    struct Panel {
        QString name;
        QString title;
        QString keys;
        QWidget* widget;  ///< the page or the dock
    };

    void add_pages();
    void add_docks();
    void arrange_docks();
    void tidy_dock_titles();
    void widen_page(bool widens);
    void mark_waiting_prompt();
    QWidget* panel(const QString& name) const {
        return std::ranges::find(panels_, name, &Panel::name)->widget;
    }

    Session& session_;
    Editor* editor_;
    QTabWidget* pages_;
    std::vector<Panel> panels_;
    QAction* widen_ = nullptr;
    QByteArray narrow_layout_;  ///< while the page has the whole window
};

}  // namespace evokernel::ui
