"""A model that refines the compiler's kernels: by steps, by a part's body, and with tools."""

import pytest
from test_generators import RELU, program

TWO_PARTS = """import torch
class Model(torch.nn.Module):
    def forward(self, x, y):
        return x.relu().sum(0), torch.softmax(y, -1)
def get_inputs():
    return [torch.randn(4, 8), torch.randn(64, 512)]
"""
STEPS = "```schedule\nfuse *; vectorise *; bind *\n```"


@pytest.fixture
def task(tmp_path):
    (tmp_path / "pair.py").write_text(TWO_PARTS)
    return tmp_path / "pair.py"


def scripted(folder, *replies):
    """Gives the replies of one dialogue in turn."""
    return program(folder, f"import sys; print({list(replies)!r}[sys.stdin.read().count('# You replied')])")


def last(evokernel):
    return evokernel("show", evokernel("log")["attempts"][-1]["commit"])


def test_the_compiler_tunes_first_and_the_model_is_asked_about_the_slowest_part(evokernel, task):
    evokernel.with_method("draft_items = 0", "least_gain = 0")
    evokernel("run", task, "--refiner", scripted(task.parent, STEPS), "--budget", 3)
    assert [attempt["author"] for attempt in evokernel("log")["attempts"]] == ["builtin"] * 2 + ["command"]
    prompt = last(evokernel)["prompt"]
    assert "Make `softmax` faster" in prompt
    assert "void part_softmax(" in prompt
    assert "void part_sum(" not in prompt
    assert "INLINE int32_t least(int64_t a, int64_t b);" in prompt
    assert "api/matmul" not in prompt


def test_a_dialogue_is_committed_and_replays_and_leaves_its_lesson(new_program, task):
    first, again = (new_program().with_method("draft_items = 0", "shipped = false") for _ in range(2))
    model = scripted(
        task.parent,
        "```schedule\nvectorise nothing\n```\nTOOL compile\nTOOL look_up Conv2D Brcb\nTOOL read part sum",
        f"Summary: vectors\n{STEPS}\nTOOL try_kernel\nTOOL read api/events",
        "Lesson: Fuse, then use vectors.\nUsed: none\nAnswer: try 1",
    )
    result = first("run", task, "--refiner", model, "--budget", 2)["tasks"][0]
    assert result["best_us"] < result["first_feasible_us"] / 2
    shown = last(first)
    asked, tried = (each["results"] for each in shown["rounds"])
    for expected in ("vectorise nothing", "`Conv2D` is not emulated", 'id="api/brcb"', "void part_sum("):
        assert expected in asked
    assert "This is try 1. It is correct (new best" in tried
    assert first.git("show", shown["commit"] + ":dialogue/02-results.md") == tried
    assert shown["lesson"] == "Fuse, then use vectors."
    (lesson,) = [
        first("memory", "show", item["item"])
        for item in first("memory", "list", "--kind", "experience")["items"]
        if item["title"] == "Faster: vectors"
    ]
    assert "vectorise *" in lesson["code"]
    assert lesson["author"] == "model-written (command)"
    replayed = again("run", task, "--refiner", f"replay:{first.workspace}", "--budget", 2)["tasks"][0]
    assert replayed["best_us"] == result["best_us"]


def test_a_models_body_makes_the_built_in_generator_faster_on_a_sibling(new_program, tmp_path):
    def task_of(name, results):
        text = TWO_PARTS.replace("x.relu().sum(0), torch.softmax(y, -1)", results)
        (tmp_path / f"{name}.py").write_text(text.replace("64, 512", "512, 2048"))
        return tmp_path / f"{name}.py"

    # The model sees that the tangents come to nothing, and the compiler does not.
    wasteful = "(y + 0 * y.tanh().tanh().tanh().tanh()).relu()"
    taught, untaught = (new_program().with_method("shipped = false") for _ in range(2))
    steps = "vectorise *; bind *; pipeline *"
    source = taught("compile", task_of("plain", "x.sum(0), y.relu()"), "--steps", steps)["text"]
    body = source.split("//// PART relu")[1].split("\n", 1)[1].split("////")[0]
    model = scripted(tmp_path, f"```cpp\n// Mine.\n{body}```")
    taught("memory", "ban", "ascend/one-launch")  # which would make one part of the two
    taught("run", task_of("first", f"x.sum(0), {wasteful}"), "--refiner", model, "--budget", 2)
    taught("memory", "free", "ascend/one-launch")
    assert {part["name"]: part["author"] for part in last(taught)["parts"]}["relu"] == "command"

    # Here the usual steps would fuse that work with what follows it.
    sibling = task_of("sibling", f"x.amax(1), {wasteful} * 3")
    faster, slower = (each("run", sibling, "--budget", 1)["tasks"][0] for each in (taught, untaught))
    assert "// Mine." in taught("show", faster["best_commit"])["source"]
    assert faster["best_us"] < 0.8 * slower["best_us"]


def test_a_teams_page_reaches_the_draft_of_the_task_that_it_is_about(evokernel, tmp_path):
    (tmp_path / "page.md").write_text("# Rotary embedding\n\nRotate both halves of each head in one tile.\n")
    evokernel("memory", "add", tmp_path / "page.md")
    model = scripted(tmp_path, "No.")
    evokernel("run", "rotary", "--fit", "tiny", "--generator", model, "--budget", 1, status=1)
    assert "Rotate both halves" in last(evokernel)["prompt"]


def test_only_steps_are_asked_for_and_a_mistyped_one_is_told(evokernel, task):
    model = scripted(task.parent, "```schedule\nfuze *\n```")
    evokernel("run", task, "--generator", model, "--answer", "schedule", "--budget", 1, status=1)
    shown = last(evokernel)
    assert "The nearest is `fuse`" in shown["gates"]["compile"]["message"]
    assert "largest: for" in shown["prompt"]
    assert "kernel_operator.h" not in shown["prompt"]


def test_the_model_drafts_what_the_compiler_cannot_and_memory_is_searched_by_its_words(evokernel, tmp_path):
    branching = RELU.replace("return x.relu()", "return x.cumsum(int(x.isnan().sum() * 0 + 1))")
    (tmp_path / "op.py").write_text('"""Prefix totals for a zeppelin."""\n' + branching)
    note = evokernel("memory", "add", "--note", "A zeppelin wants long rows.")["results"][0]["items"][0]
    evokernel("run", tmp_path / "op.py", "--refiner", scripted(tmp_path, "No."), "--budget", 1, status=1)
    prompt = last(evokernel)["prompt"]
    assert f'id="{note}"' in prompt
    assert 'id="api/cumsum"' in prompt
