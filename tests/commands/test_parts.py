"""Schedules as candidates, and edits of generated kernels as bodies of their parts."""

import json
import sys

import pytest

TASK = """import torch

rows, columns = 16, 256

class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(torch.relu(x * 2.0) * 3.0, dim=1)

def get_inputs():
    return [torch.randn(rows, columns)]
"""
MARK = "// mine"
RELU = "size_t scratch_of_relu()"


@pytest.fixture
def task(tmp_path):
    (tmp_path / "chain.py").write_text(TASK)
    return tmp_path / "chain.py"


def saved(task, name, text):
    (task.parent / name).write_text(text)
    return task.parent / name


def edited(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


def with_body(source, line=MARK):
    return edited(source, RELU, f"{line}\n{RELU}")


def code(source):
    return source[source.index("#ifndef") :]


def authors(attempt):
    return {part["name"]: part["author"] for part in attempt["parts"] if part["author"] != "builtin"}


def shown(evokernel):
    return [evokernel("show", attempt["commit"]) for attempt in evokernel("log")["attempts"]]


def test_a_schedule_is_a_candidate_and_reads_back(evokernel, task):
    schedule = task.parent / "fast.schedule"
    schedule.write_bytes("# größer\r\nvectorise *\r\nbind *\r\nwinograd *\r\n".encode("utf-16"))
    evokernel("run", task, "--from", schedule, "--budget", 1)
    assert "`winograd *` applied nowhere" in evokernel.errors
    first, second = shown(evokernel)
    assert (second["author"], second["parent"]) == ("builtin", first["commit"])
    assert [part["operators"] for part in first["parts"]] == [["mul"], ["relu"], ["mul"], ["_softmax"]]
    assert sum(part["share"] for part in first["parts"]) == pytest.approx(1)
    assert authors(first) == {}
    assert "vectorise relu" in first["parts"][1]["steps"]
    assert "Part  " in evokernel.text("show", first["commit"])

    spelled = evokernel.text("show", first["commit"], "--schedule")
    assert "*" not in spelled
    assert "# or" in spelled
    assert code(evokernel.text("compile", task, saved(task, "again.schedule", spelled))) == code(
        first["source"]
    )
    assert evokernel("verify", "--batch", saved(task, "list.csv", "candidate\nagain.schedule\n"), task)[
        "agreed"
    ]
    assert "is a schedule" in evokernel("export", task, "--as", "patch", "-o", task.parent, status=2)["error"]


def test_a_bad_step_is_told_with_its_file_and_line(evokernel, task):
    mistyped = saved(task, "a.schedule", "bind *\nvectorice *\n")
    error = evokernel("verify", task, mistyped, status=2)["error"]
    assert "a.schedule: line 2" in error
    assert "`vectorise`" in error
    assert not evokernel.workspace.exists()
    unfit = saved(task, "b.schedule", "\n\ntensorise relu\n")
    for command in ("verify", "try", "estimate", "compile"):
        assert "b.schedule: line 3" in evokernel(command, task, unfit, status=2)["error"]
    sound = saved(task, "c.schedule", "bind *\n\n")
    assert (
        "--steps: line 1" in evokernel("compile", task, sound, "--steps", "fuse nothing", status=2)["error"]
    )
    assert evokernel("log")["attempts"] == []


def test_compile_prints_each_level_at_any_size(evokernel, task):
    flags = ["--set", "rows=400000000", "--fit", "none"]
    for level in ("lowered", "stages", "nests", "loops", "source"):
        assert "400000000" in evokernel.text("compile", task, *flags, "--level", level)
    assert "unchecked" in evokernel.errors
    assert not evokernel.workspace.exists()


def test_try_shows_one_calls_output_and_records_nothing(evokernel, task):
    source = evokernel.text("compile", task)
    store = "    GlobalTensor<float> in_x;\n"
    talking = saved(
        task, "talking.asc", edited(source, store, store + '    AscendC::printf("at %d\\n", 7);\n')
    )
    tried = evokernel("try", task, talking)
    assert (tried["outcome"], tried["output"], tried["commit"]) == ("feasible", "at 7\n", None)
    assert not evokernel.workspace.exists()

    assert evokernel("verify", task, talking).keys() | {"output"} == tried.keys()
    before = evokernel("log"), evokernel("memory", "list")
    assert evokernel("try", task, saved(task, "a.schedule", "vectorise *"))["new_best"]
    wrong = saved(task, "wrong.asc", edited(talking.read_text(), "* 3.0f", "* 4.0f"))
    assert evokernel("try", task, wrong, status=1)["output"] == "at 7\n"
    assert (evokernel("log"), evokernel("memory", "list")) == before


def test_the_search_goes_on_beside_a_body(evokernel, task):
    text = with_body(evokernel.text("compile", task))
    evokernel("run", task, "--from", saved(task, "mine.asc", text), "--budget", 2)
    first, *refined = shown(evokernel)
    assert first["source"] == text
    assert len(refined) == 2
    for attempt in (first, *refined):
        assert attempt["outcome"] == "feasible"
        assert authors(attempt) == {"relu": "hand edit"}
        assert MARK in attempt["source"]
    assert all(attempt["schedule"] for attempt in refined)


def test_a_bodys_constants_are_tuned_and_it_is_exported_as_its_authors(evokernel, task):
    text = with_body(evokernel.text("compile", task), "constexpr int kMine = 1;  // tune: 1, 2")
    evokernel("memory", "pin", "tune-constants")
    evokernel("run", task, "--from", saved(task, "mine.asc", text), "--budget", 1)
    tuned = shown(evokernel)[-1]
    assert "kMine = 2;" in tuned["source"]
    assert authors(tuned) == {"relu": "hand edit"}
    spelled = saved(task, "a.schedule", evokernel.text("show", tuned["commit"], "--schedule"))
    again = evokernel("verify", task, spelled, "--parent", tuned["commit"])
    assert code(evokernel("show", again["commit"])["source"]) == code(tuned["source"])

    out = task.parent / "out"
    assert "Part relu: by hand edit" in evokernel.text("export", task, "--as", "source", "-o", out)
    assert '"is_built_in": false' in (out / "kernel.json").read_text()
    second = edited(
        (out / "kernel.asc").read_text(), "size_t scratch_of_softmax", "// too\nsize_t scratch_of_softmax"
    )
    both = evokernel("verify", task, saved(task, "second.asc", second))
    assert authors(evokernel("show", both["commit"])) == {"relu": "hand edit", "softmax": "hand edit"}


def test_other_edits_make_a_whole_kernel_and_say_why(evokernel, task):
    source = evokernel.text("compile", task)
    for old, reason in (("    size_t scratch = 0;", "RUN section"), ("using namespace AscendC;", "helper `")):
        verdict = evokernel("verify", task, saved(task, "a.asc", edited(source, old, old + "  // mine")))
        assert reason in verdict["warnings"][0]
        assert reason in evokernel.errors
    whole = {"name": "kernel", "operators": ["mul", "relu", "_softmax"], "share": 1, "author": "hand edit"}
    assert evokernel("show", verdict["commit"])["parts"] == [whole | {"steps": []}]
    assert "no schedule" in evokernel("show", verdict["commit"], "--schedule", status=2)["error"]


def test_an_edit_of_the_stated_schedule_is_never_ignored(evokernel, task):
    source = evokernel.text("compile", task, "--steps", "vectorise relu")
    stated = "//   vectorise relu\n"

    def verify(text, status=0):
        return evokernel("verify", task, saved(task, "a.asc", text), status=status)

    anew = evokernel("show", verify(edited(source, stated, "//   vectorise *\n"))["commit"])
    assert anew["source"] == evokernel.text("compile", task, "--steps", "vectorise *")
    assert "a.asc: line 2" in verify(edited(source, stated, "//   vectorice *\n"), status=2)["error"]
    assert "not carried out" in verify(with_body(edited(source, stated, "//   bind *\n")))["warnings"][0]

    verify(with_body(source))
    kept = evokernel("show", verify(edited(with_body(source), stated, stated + "//   bind *\n"))["commit"])
    assert (kept["schedule"], authors(kept)) == ("bind *\n", {"relu": "hand edit"})


def test_a_schedule_keeps_a_body_and_may_still_name_its_stages(evokernel, task):
    steps = "vectorise mul; vectorise relu; bind relu; vectorise softmax\n"
    source = evokernel.text("compile", task, saved(task, "first.schedule", steps))
    mine = evokernel("verify", task, saved(task, "mine.asc", with_body(source)))
    beside = evokernel("verify", task, task.parent / "first.schedule", "--parent", mine["commit"])
    assert "beside the body of relu were left out" in beside["warnings"][0]
    assert authors(evokernel("show", beside["commit"])) == {"relu": "hand edit"}

    # The unedited file is no edit of the recorded one, though the two have one stamp.
    mistyped = saved(task, "mistyped.asc", edited(source, "//   vectorise mul\n", "//   vectorse mul\n"))
    assert "no step `vectorse`" in evokernel("try", task, mistyped, status=2)["error"]

    own = saved(task, "own.schedule", evokernel.text("show", mine["commit"], "--schedule"))
    assert authors(evokernel("show", evokernel("verify", task, own)["commit"])) == {"relu": "hand edit"}
    assert "not on record" in evokernel("try", task, own, "--set", "rows=8", status=2)["error"]


def test_a_models_edit_is_its_body_and_is_audited(evokernel, task):
    reply = (
        f"<<<<<<< SEARCH\n{RELU} {{ return 0; }}\n=======\n{RELU} {{ return 0; }}  {MARK}\n>>>>>>> REPLACE"
    )
    model = saved(task, "model.py", f"import sys\nsys.stdin.read()\nprint({json.dumps(reply)})")
    name = f"command:{sys.executable} {model}"
    evokernel.with_method("draft_items = 0")("run", task, "--refiner", name, "--auditor", name, "--budget", 2)
    draft, answer = shown(evokernel)
    assert authors(answer) == {"relu": answer["author"]}
    assert (draft["audit_message"], bool(answer["audit_message"])) == ("", True)


def test_a_body_that_wins_serves_every_part_with_its_key_in_another_task(evokernel, task):
    def task_for(name, arguments, results):
        text = TASK.replace("self, x", f"self, {', '.join(arguments)}").replace("16, 256", "48, 1024")
        text = text.replace("torch.softmax(torch.relu(x * 2.0) * 3.0, dim=1)", results)
        return saved(task, name, text.replace("(rows, columns)]", f"(rows, columns) for _ in {arguments}]"))

    one = task_for("one.py", ["x", "y"], "(x - y.abs()).softmax(1)")
    # Without vectors the compiler's kernel is easily beaten.
    evokernel("memory", "ban", "ascend/vector-calls", "--task", "one")
    evokernel.with_method("draft_items = 1")("run", one, "--budget", 1)
    evokernel.with_method()
    fast = evokernel.text("compile", one, "--steps", "inline *; fuse *; vectorise *; bind *")
    mine = edited(fast, "size_t scratch_of_softmax()", f"{MARK}\nsize_t scratch_of_softmax()")
    edit = evokernel("verify", one, saved(task, "mine.txt", mine))
    items = evokernel("memory", "list")["items"]
    assert len([item for item in items if item["title"].startswith("A body for")]) == 1

    # The tensors have other names, and come in another order.
    two = task_for("two.py", ["a", "b", "c", "d"], "(b - a.abs()).softmax(1), (c - d.abs()).softmax(1)")
    evokernel("run", two, "--budget", 1)
    draft = shown(evokernel)[-1]
    assert (draft["outcome"], draft["source"].count(MARK)) == ("feasible", 2)
    items = evokernel("memory", "list")["items"]
    assert len([item for item in items if item["title"].startswith("A body for")]) == 1

    assert evokernel("revoke", edit["commit"])["borrowers"] == [draft["commit"][:8]]
    evokernel("run", saved(task, "again.py", f"# again\n{two.read_text()}"), "--budget", 1)
    carried = shown(evokernel)[-1]
    assert (carried["author"], carried["source"].count(MARK)) == ("memory", 0)
    assert len(carried["parts"]) == 2
    evokernel("run", two, "--budget", 2)
    assert (shown(evokernel)[-1]["task"], shown(evokernel)[-1]["source"].count(MARK)) == ("two", 0)


def test_estimate_gives_no_time_for_sizes_that_a_kernel_is_not_for(evokernel, task):
    steps = saved(task, "a.schedule", "vectorise *; bind *")
    source = evokernel.text("compile", task, steps)
    larger = ["--set", "rows=65536"]
    direct = evokernel("estimate", task, steps, *larger)
    anew = evokernel("estimate", task, saved(task, "a.asc", source), *larger)
    assert anew["latency_us"] == direct["latency_us"]
    assert "written anew" in anew["notes"][0]

    mine = saved(task, "mine.asc", with_body(source))
    assert evokernel("estimate", task, mine)["latency_us"] < direct["latency_us"]
    assert "rows=16" in evokernel("estimate", task, mine, *larger, status=2)["error"]
    old = saved(task, "old.asc", "// Written by the built-in generator. Schedule: fuse=1\n" + code(source))
    assert "does not say" in evokernel("estimate", task, old, status=2)["error"]


def test_a_generated_kernel_is_exported_at_sizes_too_large_to_check(evokernel, tmp_path):
    task = tmp_path / "huge.py"
    task.write_text(TASK.replace("16, 256", "1 << 30, 256"))
    evokernel("verify", task, saved(task, "a.schedule", "vectorise *; bind *"), "--fit", "tiny")
    exported = evokernel("export", task, "--as", "source", "-o", tmp_path / "out")
    assert (exported["checked"], exported["latency_us"], exported["sizes"]["rows"]) == (False, None, 1 << 30)
    assert f"rows={1 << 30}" in (tmp_path / "out/kernel.asc").read_text()
    assert "unchecked at these sizes" in (tmp_path / "out/README.md").read_text()
    assert (
        "--as source" in evokernel("export", task, "--as", "torch", "-o", tmp_path / "a", status=2)["error"]
    )

    mine = saved(task, "mine.asc", with_body(evokernel.text("compile", task, "--fit", "tiny")))
    commit = evokernel("verify", task, mine, "--fit", "tiny")["commit"]
    refused = evokernel("export", task, "--attempt", commit, "--as", "source", "-o", tmp_path / "b", status=2)
    assert "cannot be verified at the written sizes" in refused["error"]
