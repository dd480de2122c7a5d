import signal

import pytest

BATCH = ("run", "softmax", "bias_gelu", "--fit", "tiny", "--seed", 7)
FROM_SCRATCH = ("draft_items = 0", "least_gain = 0", "shipped = false")


@pytest.fixture(scope="module")
def finished(new_program):
    program = new_program().with_method(*FROM_SCRATCH)
    program.summary = program(*BATCH, "--budget", 5)
    program.attempts = program("log")["attempts"]
    return program


def story_of(program):
    """Everything that a run decided, without the commits, which hold the time."""
    attempts = [program("show", attempt["commit"]) for attempt in program("log")["attempts"]]
    return [(a["source"], a["latency_us"], a["reward"]) for a in attempts], program("memory", "list")


def test_a_run_drafts_then_refines_in_rounds(finished):
    assert [attempt["task"] for attempt in finished.attempts] == ["softmax", "bias_gelu"] * 5
    assert [attempt["stage"] for attempt in finished.attempts] == ["drafting"] * 2 + ["refining"] * 8
    for task in finished.summary["tasks"]:
        assert (task["solved"], task["attempts"], task["target"]) == (True, 5, "ascend-emu")
        assert task["best_us"] < task["first_feasible_us"] / 100
        assert (task["latency_kind"], task["baseline_us"], task["speedup"]) == ("modelled", None, None)
        assert finished("show", task["best_commit"][:8])["latency_us"] == task["best_us"]


def test_a_round_sees_memory_as_it_stood_at_its_start(finished):
    first, second = (finished("why", attempt["commit"])["pool"] for attempt in finished.attempts[2:4])
    assert any(entry["q_after"] > entry["q_before"] for entry in first)
    assert all(entry["visits"] == 0 for entry in second)


def test_why_accounts_for_every_value(finished):
    visits = {}
    for attempt in finished.attempts:
        for entry in finished("why", attempt["commit"])["pool"]:
            assert {"item", "kind", "similarity", "q_before", "q_after", "visits", "chosen"} <= entry.keys()
            assert entry["reason"]
            visits[entry["item"]] = visits.get(entry["item"], 0) + entry["credited"]
    items = finished("memory", "list")["items"]
    assert {item["item"]: item["visits"] for item in items if item["visits"]} == {
        k: v for k, v in visits.items() if v
    }
    for attempt in finished.attempts:
        why = finished("why", attempt["commit"])
        winners = {item for change in why["changes"] if change["reward"] > 0 for item in change["items"]}
        assert all(entry["q_after"] > entry["q_before"] for entry in why["pool"] if entry["item"] in winners)
    assert all(item["q1"] == 0 for item in items), "a draft of no items reads no memory"


def test_a_new_users_first_attempt_is_near_the_best_and_the_search_ends_by_itself(finished, evokernel):
    for task, long_search in zip(evokernel(*BATCH)["tasks"], finished.summary["tasks"], strict=True):
        assert task["first_feasible_us"] < 1.3 * long_search["best_us"]
        assert task["attempts"] < 15
        assert "nothing" in task["stop_reason"]
    (usual,) = [item for item in evokernel("memory", "list")["items"] if item["item"] == "ascend/usual-steps"]
    assert usual["visits"] >= 2
    assert 0.9 < usual["q1"] < 1


def test_plain_git_reads_the_history(finished, tmp_path):
    parents = dict(
        line.partition(" ")[::2] for line in finished.git("log", "--all", "--format=%H %P").splitlines()
    )
    assert parents == {attempt["commit"]: attempt["parent"] or "" for attempt in finished.attempts}
    last = finished.attempts[-1]["commit"]
    assert finished.git("show", f"{last}:kernel.asc") == finished("show", last)["source"]
    finished.git("fsck", "--strict")
    finished.git("clone", "--quiet", ".", tmp_path / "clone")
    assert (tmp_path / "clone/verdict.json").exists()


def test_the_same_seed_gives_the_same_run(finished, evokernel):
    evokernel.with_method(*FROM_SCRATCH)(*BATCH, "--budget", 5)
    assert story_of(evokernel) == story_of(finished)


def test_text_output_tells_the_same_story(finished):
    commit = finished.attempts[2]["commit"][:8]
    assert commit in finished.text("log", "softmax")
    assert commit not in finished.text("log", "bias_gelu")
    assert "It started from #1" in finished.text("why", commit)
    assert "modelled on Ascend 910B2" in finished.text("show", commit)
    assert "Fuse neighbouring operators" in finished.text("memory", "list")
    assert "intermediate tensor" in finished.text("memory", "show", "fuse")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_in_mid_round_ends_as_an_unbroken_one(finished, evokernel, ending):
    process = evokernel.with_method(*FROM_SCRATCH).start(*BATCH, "--budget", 5)
    reported = next(line for line in process.stderr if "#2" in line).split()[4]
    process.send_signal(ending)
    process.communicate()
    assert evokernel("show", reported)["number"] == 2
    evokernel(*BATCH, "--budget", 5)
    assert story_of(evokernel) == story_of(finished)


def test_bans_leave_the_generator_nothing_to_try(evokernel):
    for item in evokernel("memory", "list")["items"]:
        if item["item"] != "fuse":
            evokernel("memory", "ban", item["item"])
    (task,) = evokernel("run", "bias_gelu", "--fit", "tiny")["tasks"]
    assert (task["attempts"], task["stop_reason"]) == (2, "the generator has nothing left to try")


def test_a_batch_goes_on_past_tasks_that_cannot_be_done(evokernel, tmp_path):
    model = "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return {}\n"
    inputs = "def get_inputs(): return [torch.rand(64)]\n"
    (tmp_path / "2_median.py").write_text(model.format("x.median(-1)[0]") + inputs)
    (tmp_path / "10_fine.py").write_text(model.format("x.exp()") + inputs)
    median, fine = evokernel("run", tmp_path, "--budget", 1, status=1)["tasks"]
    assert (median["solved"], median["best_us"], fine["solved"]) == (False, None, True)
    assert "aten.median" in median["stop_reason"]

    (tmp_path / "1_broken.py").write_text("def (")
    broken, _, fine = evokernel("run", tmp_path, "--budget", 1, status=2)["tasks"]
    assert broken["stop_reason"].startswith("1_broken.py:1: SyntaxError")
    assert fine["solved"]


def test_a_chip_is_one_problem_however_it_is_spelt(evokernel, tmp_path):
    run = ("run", "bias_gelu", "--fit", "tiny", "--budget", 1)
    for chip in [(), ("--chip", "Ascend910b2"), ("--chip", "910B4"), ("--chip", "910b4")]:
        (task,) = evokernel(*run, *chip)["tasks"]
    assert len(evokernel("log")["attempts"]) == 2
    export = ("export", "bias_gelu", "--fit", "tiny", "--as", "source", "-o", tmp_path / "out")
    assert evokernel(*export, "--chip", "910B4")["commit"] == task["best_commit"]


def test_each_check_has_its_own_budget_and_best(evokernel):
    run = ("run", "bias_gelu", "--fit", "tiny", "--budget", 1)
    checks = [("--check", "paper", "--tolerance", 9), ("--check", "paper"), ()]
    assert len({evokernel(*run, *check)["tasks"][0]["best_commit"] for check in checks} - {None}) == 3


def test_the_generator_competes_with_a_kernel_that_it_is_given(finished, evokernel, tmp_path):
    file = tmp_path / "mine.asc"
    file.write_text(finished("show", finished.attempts[3]["commit"])["source"].replace("kTile", "kLength"))
    evokernel("run", "bias_gelu", "--fit", "tiny", "--budget", 2, "--from", file)
    assert [attempt["author"] for attempt in evokernel("log")["attempts"]] == [
        "hand edit",
        "builtin",
        "builtin",
    ]
