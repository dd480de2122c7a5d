#include <QListWidget>
#include <QProcess>
#include <QSpinBox>
#include <QTreeView>

#include "core/base/paths.h"
#include "tests/support/lab.h"
#include "tests/window/window_fixture.h"
#include "ui/models/attempts_model.h"
#include "ui/widgets/chart.h"

namespace evokernel::ui {
namespace {

class WholeJob : public Window {
protected:
    std::string standing_of(int problem) const {
        return child<QTreeView>("attempts")
            .model()
            ->index(problem, 0)
            .data(AttemptsModel::kStandingRole)
            .toString()
            .toStdString();
    }

    void run(const QString& command) const {
        const QObject listener;
        bool has_ended = false;
        session().on<events::StateChanged>(&listener,
                                           [&] { has_ended = session().state() == RunState::Idle; });
        trigger(command);
        wait_until([&] { return has_ended; });
    }

    std::size_t attempts_at(int problem) const { return session().problems().at(problem).attempts.size(); }

    static std::string scaling(const std::string& factor) {
        return "n = 64\n" + testing::task_text("x: x * " + factor, "torch.randn(n, 64)");
    }
};

TEST_F(WholeJob, EachTaskHasItsOwnBudgetAndCanRunAloneOrRest) {
    open();
    add_task("sorted", testing::task_text("x: x.unique().sum()", "torch.randn(64)"),
             {.target = "ascend-emu"});
    EXPECT_THAT(standing_of(0), HasSubstr("cannot be drafted: "));
    trigger("archive_task");
    EXPECT_TRUE(child<QTreeView>("attempts").isRowHidden(0, {}));
    for (const auto* factor : {"2", "3"}) {
        add_task(std::string("times") + factor, scaling(factor), {.target = "ascend-emu"});
        trigger("task_wishes");
        child<QSpinBox>("own_budget").setValue(1);
        child<QPlainTextEdit>("own_notes").setPlainText("Keep it short.");
        accept("wishes_dialog");
    }
    run("run_alone");
    EXPECT_EQ(std::pair(attempts_at(1), attempts_at(2)), std::pair(0UL, 1UL));
    EXPECT_THAT(standing_of(2), HasSubstr("1 of 1 · modelled"));
    select({1});
    trigger("pause_task");
    run("start");
    EXPECT_EQ(attempts_at(1), 0);

    open("exchange");
    EXPECT_THAT(standing_of(1), HasSubstr("paused"));
    EXPECT_EQ(session().selection.place().problem, 1) << "the first that is not archived";
    trigger("step");
    wait_until([&] { return session().waits_for_user(); });
    EXPECT_THAT(session().calls().front().text, HasSubstr("Keep it short."));
}

TEST_F(WholeJob, AnEditedTaskKeepsItsKernelAndSeveralAreExported) {
    open();
    add_task("scale", scaling("2"), {.target = "ascend-emu"});
    step();
    trigger("edit_task");
    child<CodeView>("task_text").replace_source(scaling("2 +"));
    child<QLineEdit>("varying").setText("n=8:3,128");
    accept("edit_task_dialog");
    wait_for_text("banner", "⚠");
    trigger("edit_task");
    EXPECT_EQ(child<CodeView>("task_text").source(), scaling("2 +")) << "a slip costs no typing";
    child<CodeView>("task_text").replace_source(scaling("5"));
    accept("edit_task_dialog");
    wait_until([&] { return session().problems().size() == 2 && attempts_at(1) == 1; });
    const auto carried = last_stored();
    ASSERT_TRUE(carried.verdict.feasible()) << carried.verdict.feedback();
    EXPECT_TRUE(child<QTreeView>("attempts").isRowHidden(0, {}));
    EXPECT_EQ(session().selection.attempt()->commit, carried.commit);

    const auto& latency = *carried.verdict.latency;
    const auto [small, large] =
        std::pair(latency.by_size.at(0).microseconds, latency.by_size.at(1).microseconds);
    EXPECT_NEAR(latency.microseconds, std::pow(small, 0.75) * std::pow(large, 0.25), 1e-6);
    EXPECT_EQ(child<QComboBox>("size").currentText().toStdString(), "Weighted mean of 2 sizes");
    EXPECT_THAT(standing_of(1), HasSubstr("means"));
    choose("size", "n=8");
    show("curve");
    EXPECT_EQ(part<Chart>("curve").curves().front().points.back().y(), small);
    show("profile");
    wait_for_text("profile_heading", format_duration(small) + " modelled");
    EXPECT_THAT(text_of("profile_heading"), HasSubstr("at n=8"));

    show("history");
    select_row("history", qt(attempts().front().short_commit()));
    EXPECT_EQ(child<CodeView>("history_text").source(), stored().attempts().front()->candidate.source.text());
    trigger("history_select");
    trigger("archive_task");
    trigger("export_several");
    EXPECT_EQ(child<QListWidget>("export_tasks").count(), 2);
    child<QComboBox>("export_form").setCurrentText("source");
    child<QLineEdit>("export_folder").setText(qt((folder.path() / "out").string()));
    write_file(folder.path() / "out" / "scale_ascend_emu", "in the way");
    accept("export_several_dialog");
    wait_for_text("banner", "⚠ 1 of 2 tasks were exported. These were not:\nscale_ascend_emu: ");
    EXPECT_FALSE(fs::is_empty(folder.path() / "out" / ("scale_ascend_emu_" + carried.problem.substr(0, 6))));
}

TEST_F(WholeJob, MemoryTakesDocumentsPacksAndCommandsWhileTheWindowIsOpen) {
    add_bare_problem();
    open();
    show("memory");
    const auto give = [&](const QString& command, const fs::path& path) {
        trigger(command);
        child<QLineEdit>("path").setText(qt(path.string()));
        accept("path_dialog");
    };
    write_file(folder.path() / "zebra.md",
               "# Striped loads\n\nLoad zebra stripes two at a time, so that the savannah is never idle.\n");
    give("memory_documents", folder.path() / "zebra.md");
    wait_for_text("banner", "from 1 document");
    trigger("search_by_meaning");
    child<QLineEdit>("memory_search").setText("an idle savannah with unicorns");
    wait_for_text("memory_counts", "nearest in meaning");
    EXPECT_EQ(select_row("memory", "Striped loads").row(), 0);
    const auto item = session().selection.item();

    QProcess command;
    command.start(qt(paths::program("evokernel").string()),
                  {"memory", "ban", qt(item), "-w", qt(folder.path().string())});
    wait_until([&] { return command.state() == QProcess::NotRunning; });
    ASSERT_EQ(command.exitCode(), 0) << command.readAllStandardError().toStdString();
    wait_until([&] { return session().memory().find(item)->item.steering == Steering::Banned; });

    const auto shared = testing::scratch_folder();
    give("memory_export", shared.path() / "memory.pack");
    wait_for_text("banner", "Wrote");
    workbench.reset();
    fs::remove_all(folder.path());
    open();
    show("memory");
    give("memory_import", shared.path() / "memory.pack");
    wait_until([&] { return session().memory().find(item) != nullptr; });
}

}  // namespace
}  // namespace evokernel::ui
