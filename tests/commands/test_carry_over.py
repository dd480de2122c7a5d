"""The best known kernel is verified first at other sizes, on another chip and in another workspace."""

import pytest
from conftest import ENVIRONMENT, python_with_torch

TASK = """import torch

size = 65536


class Model(torch.nn.Module):
    def forward(self, x):
        return (x * x).relu()


def get_inputs():
    return [torch.rand(size) - 0.5]


def get_init_inputs():
    return []
"""
STEPS = "inline *\nfuse *\nvectorise *\nbind *\n"
FLAGS = ("--fit", "none", "--check", "paper")


@pytest.fixture
def task(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").mkdir()
    (tmp_path / "gitconfig/.gitconfig").write_text("[user]\nname = A. Tester\n")
    monkeypatch.setitem(ENVIRONMENT, "EVOKERNEL_PYTHON", str(python_with_torch()))
    monkeypatch.setitem(ENVIRONMENT, "HOME", str(tmp_path / "gitconfig"))
    (tmp_path / "best.schedule").write_text(STEPS)
    (tmp_path / "power.py").write_text(TASK)
    return tmp_path / "power.py"


def first_attempt(evokernel, task, *flags):
    evokernel("run", task, "--budget", 1, *FLAGS, *flags)
    return evokernel("show", evokernel("log")["attempts"][-1]["commit"])


def test_a_schedule_follows_a_change_of_comment_sizes_or_chip_unless_it_is_banned(evokernel, task):
    best = evokernel("verify", task, task.with_name("best.schedule"), *FLAGS)
    task.write_text("# The same.\n" + TASK)
    for flags in [(), ("--set", "size=100000"), ("--chip", "910B4")]:
        carried = first_attempt(evokernel, task, *flags)
        assert (carried["number"], carried["author"], carried["schedule"]) == (1, "memory", STEPS)
        assert (carried["outcome"], carried["summary"][-12:]) == ("feasible", "by A. Tester")
        assert flags or carried["latency_us"] == best["latency_us"]
    assert "modelled" in evokernel.text("why", carried["commit"])
    evokernel("memory", "ban", "ascend/all-cores", "--task", task)
    assert first_attempt(evokernel, task, "--set", "size=4096")["schedule"] == STEPS.replace("bind *\n", "")
    assert first_attempt(evokernel, task, "--set", "size=2048", "--strategy", "refine")["author"] == "builtin"
    task.write_text(TASK.replace("relu", "exp"))
    assert first_attempt(evokernel, task)["author"] == "builtin"


@pytest.mark.parametrize("is_whole", [False, True])
def test_a_teammate_gets_a_hand_written_kernel_even_in_mid_search(evokernel, new_program, task, is_whole):
    best = evokernel("verify", task, task.with_name("best.schedule"), *FLAGS)
    source = evokernel("show", best["commit"])["source"].replace("Mul(", "/* mine */ Mul(")
    kernel = task.with_name("mine.asc")
    kernel.write_text(source[source.index("\n#") :] if is_whole else source)
    author = new_program()
    mine = author("verify", task, kernel, *FLAGS)
    author("memory", "export", task.with_name("mine.pack"))

    teammate = new_program().with_method("draft_items = 0", "least_gain = 0")
    assert first_attempt(teammate, task)["latency_us"] > 2 * mine["latency_us"]
    teammate("memory", "import", task.with_name("mine.pack"))
    teammate("run", task, "--budget", 3, *FLAGS)
    _, carried, after = [teammate("show", each["commit"]) for each in teammate("log")["attempts"]]
    assert (carried["latency_us"], after["author"]) == (mine["latency_us"], "builtin")
    assert "/* mine */" in carried["source"]
    trace = teammate("memory", "show", teammate("why", carried["commit"])["pool"][0]["item"])
    assert (trace["author"], trace["reached"]["microseconds"]) == ("A. Tester", mine["latency_us"])

    # Code with its sizes written in is wrong at others, and the search goes on without it.
    teammate("run", task, "--budget", 2, *FLAGS, "--set", "size=100000")
    assert teammate("log")["attempts"][-1]["outcome"] == "feasible"
