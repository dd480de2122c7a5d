#pragma once

#include <QMainWindow>

#include <map>

#include "ui/parts/widgets.h"
#include "ui/session.h"

class QTabWidget;

namespace evokernel::ui {

class Editor;

/// Lays out the panels, and holds the menus.
class MainWindow : public QMainWindow {
public:
    using OpenWorkspace = std::function<void(const fs::path&)>;

    explicit MainWindow(Session& session, OpenWorkspace open_workspace = {});

    /// Brings a page or a dock forward.
    void reveal(const QString& name);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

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
    void attend_to_calls();
    QDockWidget* dock(const QString& name) const;
    QWidget* make_banner();
    void add_status();
    QWidget* make_context();

    // In main_window_menus.cpp.
    void add_file_menu(QToolBar& tools);
    void add_edit_menu();
    void add_run_menu(QToolBar& tools);
    void add_kernel_menu(QToolBar& tools);
    void add_view_menu(QToolBar& tools);
    void on_any_change(const Act& refresh);

    Session& session_;
    OpenWorkspace open_workspace_;
    Editor* editor_;
    QTabWidget* pages_;
    std::vector<Panel> panels_;
    QAction* widen_ = nullptr;
    QByteArray narrow_layout_;  ///< while the page has the whole window
};

}  // namespace evokernel::ui
