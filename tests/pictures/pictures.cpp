// Follows the tutorial in the real window, and saves the manual's pictures of it in the current folder.
#include <QRegularExpression>

#include "tests/window/window_fixture.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

class Pictures : public Window {
protected:
    void save(const QString& file) const {
        settle();
        QTest::qWait(500);  // for the charts and the docks, which lay themselves out by timers
        for (const auto* label : workbench->window().findChildren<QLabel*>()) {
            if (label->isVisible()) {
                EXPECT_THAT(label->text().toStdString(), Not(HasSubstr(folder.path().string())));
            }
        }
        EXPECT_TRUE(workbench->window().grab().save(file));
    }

    void add_sample(const std::string& name) const {
        const auto before = session().problems().size();
        session().selection.await_task();
        session().post(commands::AddTask{name});
        wait_until([&] { return session().problems().size() > before; });
    }
};

TEST_F(Pictures, OfTheManual) {
    open();
    add_sample("feed_forward");
    trigger("layout_steer");
    step();
    auto& schedule = child<CodeView>("schedule");
    schedule.replace_source(schedule.text().remove(QRegularExpression("join .*\n")).toStdString());
    expect_attempt([&] { trigger("verify"); });
    const auto& parts = part<GraphView>("parts").nodes();
    ASSERT_EQ(parts.size(), 3);
    Act(std::ranges::max(parts, {}, &GraphView::Node::share).open)();
    settle();
    trigger("aim_at_part");
    trigger("start_here");
    show("next");
    save("workbench.png");

    step();
    EXPECT_EQ(last_stored().candidate.parts.size(), 3);
    session().parts.select("");
    show("verdict");
    show("profile");
    choose("profile_against", "#1");
    save("workbench-profile.png");

    trigger("layout_explain");
    show("memory");
    save("workbench-why.png");

    trigger("layout_debug");
    add_sample("softmax");
    trigger("step");
    wait_until(
        [&] { return session().selection.attempt() != nullptr && session().state() == RunState::Paused; });
    write(replace_all(editor().view().source(), "0.125", "0.25"));
    try_edit();
    show("tensors");
    wait_for_text("tensors_heading", "elements are wrong");
    save("workbench-tensors.png");
    trigger("go_to_writer");
    save("workbench-debugging.png");
}

}  // namespace
}  // namespace evokernel::ui
