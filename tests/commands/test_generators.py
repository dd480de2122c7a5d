"""Whole runs with a program or a person in the language model's place."""

import json
import re
import sys
import time
from pathlib import Path

import pytest
import tomllib

RESOURCES = Path(__file__).parents[2] / "resources"
PROMPTS = RESOURCES / "prompts"
RELU = """import torch
class Model(torch.nn.Module):
    def forward(self, x):
        return x.relu()
def get_inputs():
    return [torch.randn(16, 4096)]
"""

# Answers with the prompt's own example. With a name in it mistyped, if that is its first call.
MODEL = r"""
import pathlib, re, sys
prompt = sys.stdin.read()
log = pathlib.Path(sys.argv[0]).with_suffix(".log")
first = not log.exists()
log.write_text(prompt)
example = re.search(r"For example.*?(```cpp.*?```)", prompt, re.S)[1]
if "# The start point" in prompt:
    print("Summary: more cores\n<<<<<<< SEARCH\nrelu<<<8,\n=======\nrelu<<<16,\n>>>>>>> REPLACE")
else:
    print("<think>Hm.</think>Here it is.")
    print(example.replace("Relu(b", "Rectify(b") if first else example)
"""


@pytest.fixture
def task(tmp_path):
    (tmp_path / "relu.py").write_text(RELU)
    return tmp_path / "relu.py"


def program(folder, text):
    (folder / "model.py").write_text(text)
    return f"command:{sys.executable} {folder / 'model.py'}"


def example(contract):
    return re.search(r"For example.*?(```cpp.*?```)", (PROMPTS / contract).read_text(), re.S)[1]


def test_a_program_drafts_mends_and_refines_and_the_run_replays(new_program, task):
    first, again = new_program(), new_program()
    result = first("run", task, "--generator", program(task.parent, MODEL), "--budget", 3)["tasks"][0]
    attempts = first("log")["attempts"]
    assert [a["outcome"] for a in attempts] == ["infeasible", "feasible", "feasible"]
    assert [a["stage"] for a in attempts] == ["drafting", "drafting", "refining"]
    assert {a["audit"] for a in attempts} == {"not run"}
    assert "Rectify" in first.git("show", attempts[1]["commit"] + ":prompt.md")
    assert "more cores" in first.git("show", attempts[2]["commit"] + ":reply.md")
    assert "<<<16," in first("show", attempts[2]["commit"])["source"]
    assert str(task.parent) not in json.dumps(attempts), "a workspace names no program"

    pool = first("why", attempts[1]["commit"])["pool"]
    assert all(entry["q_after"] > entry["q_before"] for entry in pool if entry["credited"])
    assert {"api", "practice"} <= {entry["kind"] for entry in pool if entry["chosen"]}

    replayed = again("run", task, "--generator", f"replay:{first.workspace}", "--budget", 3)["tasks"][0]
    assert replayed["best_us"] == result["best_us"]


def test_the_built_in_generator_drafts_and_a_person_refines(evokernel, task, tmp_path):
    folder = tmp_path / "exchange"
    evokernel.with_method("draft_items = 0")
    run = evokernel.start("run", task, "--refiner", f"exchange:{folder}", "--budget", 2, "--json")
    while not (prompts := list(folder.glob("*.prompt.md"))):
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.1)
    assert "void part_relu(" in prompts[0].read_text()
    reply = Path(str(prompts[0]).replace(".prompt.", ".reply."))
    reply.write_bytes(example("contract-ascend.md").replace("\n", "\r\n").encode("utf-16"))
    output, errors = run.communicate()
    assert reply.name in errors
    assert json.loads(output)["tasks"][0]["best_us"] < json.loads(output)["tasks"][0]["first_feasible_us"]
    assert [a["author"] for a in evokernel("log")["attempts"]] == ["builtin", "exchange"]


@pytest.mark.parametrize(
    ("contract", "flags"),
    [("contract-cpu.md", ["-t", "cpu"]), ("contract-ascend-project.md", ["--answer", "project"])],
)
def test_each_contracts_example_passes(evokernel, task, contract, flags):
    (task.parent / "example").write_text(example(contract)[len("```cpp\n") : -len("```")])
    target = flags if flags[0] == "-t" else []
    assert evokernel("verify", task, task.parent / "example", *target)["outcome"] == "feasible"
    evokernel(
        "run", task, "--generator", program(task.parent, MODEL), "--budget", 1, "--max-tokens", 1, *flags
    )
    assert example(contract) in (task.parent / "model.log").read_text()


def test_a_failing_program_pauses_the_run_with_the_cause(evokernel, task):
    failing = program(task.parent, "import sys; sys.exit('the model is asleep')")
    result = evokernel("run", task, "--generator", failing, status=3)["tasks"][0]
    assert "the model is asleep" in result["stop_reason"]
    assert result["attempts"] == 0
    assert all(item["visits"] == 0 for item in evokernel("memory", "list")["items"])


def test_the_audit_can_object_to_a_kernel_that_passes(evokernel, task):
    (task.parent / "k.asc").write_text(example("contract-ascend.md")[len("```cpp\n") : -len("```")])
    auditor = program(task.parent, "print('Reason: a table of answers\\nVerdict: cheating')")
    verdict = evokernel("verify", task, task.parent / "k.asc", "--auditor", auditor, status=1)
    assert verdict["audit"] == verdict["gates"]["anti_hack"]["status"] == "failed"
    assert verdict["latency_us"] is None


def test_a_cap_on_cost_needs_prices(evokernel, task):
    assert (
        "no prices" in evokernel("run", task, "--generator", "exchange", "--max-cost", 1, status=2)["error"]
    )


def test_a_strong_models_recorded_replies_still_draft_and_refine(evokernel):
    recording = Path(__file__).parent / "recording"
    result = evokernel("run", "layer_norm", "--generator", f"replay:{recording}", "--budget", 2)["tasks"][0]
    assert result["best_us"] < result["first_feasible_us"]
    pool = evokernel("why", evokernel("log")["attempts"][0]["commit"])["pool"]
    assert "ascend/trace/layer_norm" in [entry["item"] for entry in pool if entry["credited"]]


@pytest.mark.parametrize(
    "trace",
    tomllib.loads((RESOURCES / "memory/ascend-traces.toml").read_text())["item"],
    ids=lambda trace: trace["id"],
)
def test_each_seed_trace_passes(evokernel, trace):
    flags = [f"--dtype={tag}" for tag in trace["tags"] if tag.endswith("float16")]
    verdict = evokernel("verify", trace["task"], RESOURCES / "memory" / trace["code_file"], *flags)
    assert verdict["warnings"] == []
