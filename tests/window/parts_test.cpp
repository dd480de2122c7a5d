#include <QCheckBox>
#include <QSpinBox>

#include "tests/support/lab.h"
#include "tests/window/window_fixture.h"
#include "ui/inspection/timeline_view.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

constexpr auto kTwoPartTask = R"(import torch

class Model(torch.nn.Module):
    def forward(self, x):
        rows = x.softmax(1)
        return rows.sum(0)

def get_inputs():
    return [torch.randn(96, 512)]

def get_init_inputs():
    return []
)";

class TwoParts : public Window {
protected:
    void SetUp() override {
        Window::SetUp();
        write_file(folder.path() / "evokernel.toml", "[method]\ndraft_items = 0\nshipped = false\n");
        open();
        add_task("pair", kTwoPartTask, {.target = "ascend-emu"});
        step();
        show("parts");
    }

    const std::vector<GraphView::Node>& nodes() const { return part<GraphView>("parts").nodes(); }

    void select_part(std::size_t place) const {
        Act(nodes().at(place).open)();
        settle();
    }
};

TEST_F(TwoParts, APartIsMarkedInTheTaskTheScheduleTheSourceAndTheProfile) {
    ASSERT_EQ(nodes().size(), 2);
    EXPECT_EQ(part<GraphView>("parts").edges().size(), 1);
    EXPECT_NEAR(nodes()[0].share.value() + nodes()[1].share.value(), 1, 1e-9);
    EXPECT_THAT(nodes()[1].details.join("; ").toStdString(),
                AllOf(HasSubstr("x its bound"), HasSubstr("by the compiler")));
    step();
    select({0, 0});
    select_part(1);
    const auto name = session().parts.selected_name();
    EXPECT_THAT(text_of("part_detail"), HasSubstr("line 6: return rows.sum(0)"));
    const auto marked = editor().view().lines_with(CodeView::PartLine);
    ASSERT_FALSE(marked.empty());
    EXPECT_THAT(editor().view().text(marked.front() - 1).toStdString(),
                ::testing::StartsWith("//// PART " + name));

    show("profile");
    auto& timeline = part<TimelineView>("timeline");
    const double whole = session().selection.attempt()->verdict.latency->microseconds;
    const auto [start, end] = timeline.times_of_picked();
    EXPECT_GT(start, session().parts.all().front().microseconds * 0.9);
    EXPECT_NEAR(end, whole, 0.05 * whole);
    timeline.show_times(0, HUGE_VAL);
    EXPECT_NEAR(timeline.shown_times().second, whole, 0.01 * whole);
    EXPECT_THAT(timeline.describe({timeline.viewport()->width() - 12, 25}).first.toStdString(),
                HasSubstr("Launch "));
    choose("profile_against", "#2");
    wait_for_text("profile_heading", "#2 takes");
    EXPECT_TRUE(child<QWidget>("other_timeline").isVisible());
    trigger("zoom_in");
    EXPECT_EQ(timeline.shown_times(), part<TimelineView>("other_timeline").shown_times());
}

TEST_F(TwoParts, AScheduleIsPreviewedRefusedAndVerifiedUnderAName) {
    auto& schedule = child<CodeView>("schedule");
    const auto before = editor().view().source();
    schedule.setFocus();
    schedule.replace_source("vectorise nowhere\n");
    wait_for_text("schedule_status", "Line 1 cannot apply");
    EXPECT_THAT(schedule.annotation(0).toStdString(), HasSubstr("nowhere"));
    EXPECT_EQ(editor().view().source(), before);

    trigger("revert");
    schedule.undo();
    wait_for_text("schedule_status", "Line 1 cannot apply");
    const int height = child<QWidget>("schedule_dock").height();
    for (int turn = 0; turn < 3; ++turn) {
        select({0});
        select({0, 0});
    }
    EXPECT_NEAR(child<QWidget>("schedule_dock").height(), height, 12);
    EXPECT_GT(child<QWidget>("parts_dock").x(), 0) << "it is in front again";
    ASSERT_EQ(&child<CodeView>("schedule"), &schedule);
    EXPECT_TRUE(schedule.isUndoAvailable());
    EXPECT_THAT(schedule.annotation(0).toStdString(), HasSubstr("nowhere"));

    schedule.replace_source("");
    QTest::keyClicks(&schedule, "vect");
    QTest::keyClick(&schedule, Qt::Key_Tab);
    QTest::keyClicks(&schedule, " *");
    EXPECT_EQ(schedule.source(), "vectorise *");
    wait_until([&] { return editor().view().source() != before; });
    EXPECT_TRUE(editor().view().isReadOnly());
    const auto previewed = editor().view().source();
    child<QLineEdit>("edit_name").setText("With vectors");
    expect_attempt([&] { trigger("verify"); });
    EXPECT_EQ(last_stored().candidate.source.text(), previewed);
    EXPECT_EQ(last_stored().candidate.summary, "With vectors");
    EXPECT_EQ(session().selection.attempt()->number, 2);
    EXPECT_FALSE(session().work.has_edit_of(attempts().front()));
    EXPECT_FALSE(editor().view().isReadOnly());
}

TEST_F(TwoParts, AnAimLeavesTheOtherPartAloneThoughFusingThemWouldPay) {
    const auto first = last_stored();
    select_part(0);
    trigger("aim_at_part");
    for (int attempt = 0; attempt < 2; ++attempt) {
        step();
        ASSERT_EQ(last_stored().candidate.parts.size(), 2);
        EXPECT_EQ(last_stored().candidate.parts.back(), first.candidate.parts.back());
    }
}

TEST_F(TwoParts, TheForecastIsTheNextAttemptAndAFrozenPartStays) {
    select_part(0);
    trigger("freeze_part");
    EXPECT_THAT(nodes()[0].label.toStdString(), HasSubstr("frozen"));
    EXPECT_FALSE(child<QAction>("hand_to_model").isEnabled());
    show("next");
    wait_for_text("forecast", "would refine #1");
    const auto forecast = text_of("forecast");
    const auto first = last_stored();
    step();
    const auto second = last_stored();
    for (const auto& entry : second.retrieval.pool) {
        if (entry.chosen) {
            EXPECT_THAT(forecast, HasSubstr(entry.title + ". It would be picked"));
        }
    }
    EXPECT_EQ(second.candidate.parts.front(), first.candidate.parts.front());
    EXPECT_NE(second.candidate.parts.back(), first.candidate.parts.back());

    open();
    show("parts");
    EXPECT_THAT(nodes().at(0).label.toStdString(), HasSubstr("frozen"));
    select_part(1);
    trigger("hand_to_model");
    wait_until([&] { return session().waits_for_user(); });
    EXPECT_THAT(session().calls().front().text, HasSubstr("part_" + session().parts.selected_name()));
    QTest::keyClicks(&child<QPlainTextEdit>("reply_text"), "Half a reply");
    open();
    wait_for_text("reply_text", "Half a reply");
}

}  // namespace
}  // namespace evokernel::ui
