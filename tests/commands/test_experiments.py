import csv
import shutil
from pathlib import Path

import pytest

SQUARE = Path(__file__).parent / "workspaces/square.py"
EXPERIMENT = """
seeds = [1, 2]
yardstick = "survey"
subject = "after"
method.budget = 2
method.draft_items = 0

[[arm]]
name = "survey"
tasks = "cube.py"
seeds = 1

[[arm]]
name = "learn"
tasks = "square.py"
seeds = 1
reported = false

[[arm]]
name = "after"
after = "learn"
tasks = "cube.py"

[[arm]]
name = "frozen <seed>"
tasks = ["square.py", "cube.py"]
scored = "cube.py"
method.frozen = true
"""


@pytest.fixture(scope="module")
def experiment(new_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    shutil.copy(SQUARE, folder)
    (folder / "cube.py").write_text(SQUARE.read_text().replace("x * x", "x * x * x"))
    (folder / "trial.toml").write_text(EXPERIMENT)
    evokernel = new_program()
    return folder, lambda *more, **checks: evokernel(
        "experiment", folder / "trial.toml", "-o", folder / "results", *more, **checks
    )


def in_run(evokernel, folder, arm):
    evokernel.workspace = next((folder / "results").glob(f"{arm}*/seed-1"))
    return evokernel


def test_an_experiment_resumes_and_reports(experiment, evokernel):
    folder, run = experiment
    assert [arm["arm"] for arm in run("--arm", "after")["arms"]] == ["after"]
    commits = in_run(evokernel, folder, "after").git("rev-list", "--all")
    report = run()
    assert evokernel.git("rev-list", "--all") == commits
    assert [(arm["tasks"], arm["runs"], arm["attempts"]) for arm in report["arms"]] == [(1, 2, 4)] * 2
    assert all(2 <= arm["attempts_to_best"]["value"] <= 3 for arm in report["arms"])
    assert all(arm["closing"]["first_over_best"]["value"] > 5 for arm in report["arms"])
    assert all(0 <= arm["closing"]["regret"]["value"] < 1 for arm in report["arms"])
    assert evokernel("report", folder / "results") == report

    assert evokernel("report", folder / "results", "--subject", "frozen <seed>")["arms"][0][
        "subject_over_this"
    ]

    assert "frozen &lt;seed&gt;" in (folder / "results/report.html").read_text()
    with (folder / "results/report.csv").open() as table:
        correct = [row for row in csv.DictReader(table) if row["measure"] == "Correct"]
    assert {row["value"] for row in correct} == {"1"}


def test_memory_is_carried_over_or_frozen(experiment, evokernel):
    folder, run = experiment
    run()
    titles = [item["title"] for item in in_run(evokernel, folder, "after")("memory", "list")["items"]]
    assert any(title.startswith("square #2") for title in titles)
    items = in_run(evokernel, folder, "frozen")("memory", "list")["items"]
    assert not any(item["visits"] or item["title"].startswith("cube") for item in items)


def test_a_changed_arm_is_never_mixed_with_its_old_runs(experiment):
    folder, run = experiment
    run()
    (folder / "trial.toml").write_text(EXPERIMENT.replace("budget = 2", "budget = 3"))
    error = run(status=2)["error"]
    (folder / "trial.toml").write_text(EXPERIMENT)
    assert "other tasks, settings or memory" in error


def test_workspaces_are_reported_side_by_side(experiment, evokernel):
    folder, run = experiment
    run()
    runs = [folder / "results/after" / seed for seed in ("seed-1", "seed-2")]
    assert [arm["arm"] for arm in evokernel("report", *runs)["arms"]] == ["seed-1", "seed-2"]
    assert "modelled" in evokernel.text("report", *runs)
    assert evokernel("report")["arms"] == []
    assert "is no workspace" in evokernel("report", folder, status=2)["error"]


def test_a_search_may_stop_near_the_best_known_kernel(experiment, evokernel):
    folder, _ = experiment
    (folder / "race.toml").write_text(
        "stop_when_near = true\n" + EXPERIMENT.replace('name = "after"', 'name = "after"\nmethod.budget = 9')
    )
    race = ["experiment", folder / "race.toml", "-o", folder / "race", "--arm", "after"]
    (arm,) = evokernel(*race, "--verdicts", folder / "results/verdicts.db")["arms"]
    assert arm["near_best"]["value"] == 1
    assert arm["attempts"] == 2 * arm["attempts_to_best"]["value"]
