// Uses the real window on a real run, and saves the manual's pictures of it in the current folder.
#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

#include "tests/window/window_fixture.h"
#include "ui/editor/code_view.h"
#include "ui/editor/editor.h"

namespace evokernel::ui {
namespace {

class Pictures : public Window {
protected:
    void save(const QString& file) const {
        QTest::qWait(500);  // for the charts and the docks, which lay themselves out by timers
        for (const auto* label : workbench->window().findChildren<QLabel*>()) {
            if (label->isVisible()) {
                EXPECT_THAT(label->text().toStdString(), Not(HasSubstr(folder.path().string())));
            }
        }
        EXPECT_TRUE(workbench->window().grab().save(file));
    }
};

TEST_F(Pictures, OfTheManual) {
    open();
    workbench->window().resize(1366, 768);
    child<QSpinBox>("budget").setValue(8);
    for (const auto* task : {"softmax", "layer_norm", "cross_entropy"})
        session().post(commands::AddTask{task});
    session().post(commands::Start{});
    wait_until([&] { return session().state() == RunState::Running; });
    // A wait for each attempt, so that the whole run may take as long as it needs.
    for (std::size_t made = 0; session().state() == RunState::Running; made = attempts().size())
        wait_until([&] { return attempts().size() > made || session().state() != RunState::Running; });
    const auto best = session().best_of(0);

    select(best);
    save("workbench.png");

    select({0, 1});
    auto& pool = child<QAbstractItemView>("pool");
    pool.setCurrentIndex(pool.model()->index(1, 0));
    save("workbench-why.png");

    select(best);
    auto& code = part<Editor>("editor").view();
    code.insertAt("    Muls(tile0, tile9, 2.0f, count);\n", code.first_line_of_interest() + 8, 0);
    trigger("compile");
    wait_until([&] { return contains(text_of("edit_status"), "Line "); });
    save("workbench-editing.png");
    trigger("revert");

    child<QSpinBox>("budget").setValue(10);
    auto& generator = child<QComboBox>("generator");
    generator.setEditText("exchange");
    QTest::keyClick(generator.lineEdit(), Qt::Key_Return);
    wait_until([&] { return child<QWidget>("note").isEnabled(); });
    QTest::keyClicks(&child<QLineEdit>("note"), "Try two rows to a tile.\r");
    child<QCheckBox>("hold_prompts").click();
    trigger("step");
    auto& prompt = child<QPlainTextEdit>("prompt_text");
    wait_until([&] { return prompt.isVisible() && !prompt.isReadOnly(); });
    prompt.moveCursor(QTextCursor::End);
    save("workbench-steering.png");
}

}  // namespace
}  // namespace evokernel::ui
