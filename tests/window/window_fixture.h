#pragma once

#include <gmock/gmock.h>

#include <QTest>

#include "core/records/records.h"
#include "tests/support/environment.h"
#include "ui/editor/editor.h"
#include "ui/window/workbench.h"

namespace evokernel::ui {

using events::RunState;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Drives the real widgets over a real engine, and looks at what reached the workspace. Every item model is
/// under a QAbstractItemModelTester throughout, and a test fails if the window runs SQL on its own thread.
class Window : public ::testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    static inline int statements_on_gui_thread = 0;

    /// Opens the workspace, as at a start of the program.
    void open(const std::string& generator = "");

    void test_new_models() const;

    /// Before `open`: a problem that needs no PyTorch until a reply holds a kernel.
    void add_bare_problem() const;

    /// Before `open`: an attempt at that problem which was never really verified.
    void add_bare_attempt(const std::string& source, const Verdict& verdict = {}) const;

    /// After `open`: adds a task of this text, and selects it.
    void add_task(const std::string& name, const std::string& text, const TaskOptions& options) const;

    Editor& editor() const { return workbench->window().editor(); }

    /// Types over the kernel.
    void write(const std::string& source) const;

    /// Triggers Try, and waits for its verdict.
    void try_edit() const;

    /// As a user does, so that it is activated.
    void choose(const QString& box, const QString& text) const;

    Session& session() const { return workbench->session(); }
    const std::vector<Attempt>& attempts() const { return session().problems().front().attempts; }
    Records stored(Workspace::Access access = Workspace::Access::Read) const;
    Records writable() const { return stored(Workspace::Access::Write); }
    Attempt last_stored() const { return *stored().attempts().back(); }
    std::string git(const QStringList& arguments) const;

    template <class Widget>
    Widget& child(const QString& name) const {
        auto* found = workbench->window().findChild<Widget*>(name);
        if (found == nullptr) throw std::runtime_error("the window has no " + name.toStdString());
        return *found;
    }

    /// For a class of ours, which Qt knows only by its base.
    template <class Widget>
    Widget& part(const QString& name) const {
        return dynamic_cast<Widget&>(child<QWidget>(name));
    }

    void wait_until(const std::function<bool()>& condition) const;
    void settle() const;
    void trigger(const QString& action) const;
    void show(const QString& panel) const;
    void accept(const QString& dialog) const;
    void step() const;
    void select(Place place) const;

    /// Does something that makes an attempt, and waits for the engine to rest.
    void expect_attempt(const Act& act) const;

    /// The text of a label, a line or a page.
    std::string text_of(const QString& name) const;

    void wait_for_text(const QString& name, const std::string& text) const;

    /// Makes current the row whose first cell has `text` in it.
    QModelIndex select_row(const QString& table, const QString& text) const;

    TemporaryFolder folder = testing::scratch_folder();
    std::optional<Workbench> workbench;
};

}  // namespace evokernel::ui
