"""A workspace and a pack of each released format must open whole. They are never regenerated."""

import contextlib
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import ENVIRONMENT

STORED = Path(__file__).parent / "workspaces"


def restore(stored, folder):
    history = folder / "history.git"
    subprocess.run(["git", "init", "--quiet", "--bare", history], check=True)
    if (bundle := stored / "history.bundle").exists():  # a fast-export has no place for the journal
        subprocess.run(["git", "-C", history, "fetch", "--quiet", bundle, "refs/*:refs/*"], check=True)
    else:
        stream = (stored / "history.fast-export").read_bytes()
        subprocess.run(["git", "-C", history, "fast-import", "--quiet"], input=stream, check=True)
    shutil.copy(stored / "evokernel.toml", folder)
    with contextlib.closing(sqlite3.connect(folder / "workspace.db")) as database:
        database.executescript((stored / "workspace.sql").read_text(encoding="utf-8"))


def test_format_1_opens_and_resumes(evokernel):
    restore(STORED / "format-1", evokernel.workspace)
    attempts = evokernel("log")["attempts"]
    assert [attempt["outcome"] for attempt in attempts] == ["feasible", "feasible", "infeasible"]
    assert attempts[1]["parent"] == attempts[0]["commit"]
    items = {item["item"]: item for item in evokernel("memory", "list")["items"]}
    assert items["ascend/double-buffer"]["steering"] == "pinned"
    assert max(item["q2"] for item in items.values() if item["visits"]) == pytest.approx(
        0.2 * attempts[1]["reward"]
    )

    evokernel("run", STORED / "square.py", "--budget", 3)
    *modelled_again, resumed = evokernel("log")["attempts"][3:]
    assert [attempt["retimes"] for attempt in modelled_again] == [2, 1]  # its cost model was another
    assert evokernel.git("rev-parse", resumed["commit"] + "^").strip() == resumed["parent"]


def format_of(evokernel):
    with contextlib.closing(sqlite3.connect(evokernel.workspace / "workspace.db")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def everything(evokernel):
    attempts = [evokernel("show", attempt["commit"]) for attempt in evokernel("log")["attempts"]]
    return attempts, evokernel("memory", "list")


def test_only_a_writer_migrates_format_1(evokernel):
    restore(STORED / "format-1", evokernel.workspace)
    before = everything(evokernel)
    assert format_of(evokernel) == 1
    evokernel("memory", "pin", "ascend/double-buffer")
    assert format_of(evokernel) == 6
    assert everything(evokernel) == before


def test_format_1_is_rebuilt_from_its_history(evokernel):
    restore(STORED / "format-1", evokernel.workspace)
    attempts, memory = everything(evokernel)
    (evokernel.workspace / "workspace.db").write_text("damaged" * 100)
    assert "evokernel repair" in evokernel("log", status=3)["error"]
    assert "format 1" in " ".join(evokernel("repair")["losses"])
    rebuilt_attempts, rebuilt_memory = everything(evokernel)
    assert rebuilt_attempts == attempts
    assert [item for item in rebuilt_memory["items"] if item["visits"]] == [
        item for item in memory["items"] if item["visits"]
    ]
    assert not evokernel("repair")["rebuilt"]


def test_format_2_opens_and_is_rebuilt_with_its_revocation(evokernel):
    restore(STORED / "format-2", evokernel.workspace)
    attempts, memory = everything(evokernel)
    assert [attempt["outcome"] for attempt in attempts] == ["feasible", "feasible", "infeasible"]
    assert attempts[2]["gates"]["correctness"]["message"] == "revoked: an example"
    trace = next(item for item in memory["items"] if item["title"].startswith("square #2"))
    assert evokernel("memory", "show", trace["item"])["code"] == attempts[1]["source"]
    (evokernel.workspace / "workspace.db").unlink()
    evokernel("repair")
    assert everything(evokernel) == (attempts, memory)

    assert evokernel("revoke", attempts[1]["commit"][:8])["best_commit"] == attempts[0]["commit"]
    assert not any(item["visits"] for item in evokernel("memory", "list")["items"])


@pytest.mark.parametrize("stored", ["format-3", "format-4"])
def test_later_formats_open_and_are_rebuilt_with_their_notes_and_pins(evokernel, stored):
    restore(STORED / stored, evokernel.workspace)
    attempts, memory = everything(evokernel)
    assert [attempt["outcome"] for attempt in attempts] == ["feasible", "feasible"]
    steering = {item["title"]: item["steering"] for item in memory["items"]}
    assert steering["Mind the tail."] == "pinned"
    assert not evokernel("repair")["rebuilt"]
    (evokernel.workspace / "workspace.db").unlink()
    assert evokernel("repair")["losses"] == []
    assert everything(evokernel) == (attempts, memory)


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_attempts_with_knobs_keep_their_values_and_are_refined_by_steps(evokernel, number):
    restore(STORED / f"format-{number}", evokernel.workspace)
    attempts, memory = everything(evokernel)
    (part,) = attempts[1]["parts"]
    assert (part["operators"], part["share"], part["author"]) == (["mul"], 1, "builtin")
    assert {"vectorise *", "bind *"} <= set(part["steps"])
    assert "vectorise mul" in evokernel.text("show", attempts[1]["commit"], "--schedule")
    items = {item["item"]: item for item in memory["items"]}
    assert max(item["q2"] for item in items.values() if item["visits"]) == pytest.approx(
        0.2 * attempts[1]["reward"], abs=0.01
    )
    assert "prepare-weights" in items
    assert evokernel("memory", "show", "ascend/all-cores")["recipe"]["steps"].endswith("bind *")

    generated = sum(attempt["author"] == "builtin" for attempt in attempts)
    evokernel("run", STORED / "square.py", "--budget", generated + 1)
    *old, new = everything(evokernel)[0]
    assert [attempt for attempt in old if not attempt["retimes"]] == attempts
    assert (new["outcome"], new["parts"][0]["name"]) == ("feasible", "mul")
    assert new["parent"] in [attempt["commit"] for attempt in old]
    assert not evokernel("repair")["rebuilt"]


def test_format_5_opens_and_is_rebuilt_with_its_body(evokernel):
    restore(STORED / "format-5", evokernel.workspace)
    attempts, memory = everything(evokernel)
    assert [attempt["parts"][0]["author"] for attempt in attempts] == ["builtin", "builtin", "hand edit"]
    assert {item["title"]: item["steering"] for item in memory["items"]}["Mind the tail."] == "pinned"
    (evokernel.workspace / "workspace.db").unlink()
    assert evokernel("repair")["losses"] == []
    assert everything(evokernel) == (attempts, memory)
    (evokernel.workspace / "none.schedule").touch()
    arguments = [
        STORED / "square.py",
        evokernel.workspace / "none.schedule",
        "--parent",
        attempts[2]["commit"],
    ]
    assert (
        "It needs no scratch space" in evokernel("show", evokernel("verify", *arguments)["commit"])["source"]
    )


def test_format_6_opens_and_is_rebuilt_with_its_evidence(evokernel):
    restore(STORED / "format-6", evokernel.workspace)
    attempts, memory = everything(evokernel)
    (change,) = evokernel("why", attempts[1]["commit"])["changes"]
    (item,) = [item for item in memory["items"] if item["visits"]]
    assert ([item["item"]], item["visits"]) == (change["items"], 1)
    assert item["q2"] > 0
    (evokernel.workspace / "workspace.db").unlink()
    assert evokernel("repair")["losses"] == []
    assert everything(evokernel) == (attempts, memory)


def test_pack_1_imports_whole(evokernel):
    imported = evokernel("memory", "import", STORED / "version-1.pack")
    assert (imported["items"], imported["updates"]) == (4, 1)
    items = {item["title"]: item for item in evokernel("memory", "list")["items"]}
    assert max(item["q2"] for item in items.values() if item["visits"]) == pytest.approx(0.1994, abs=1e-4)
    trace = evokernel("memory", "show", items["square #2: 26.08x the best so far"]["item"])
    assert (trace["origin"][:8], trace["recipe"]["steps"]) == ("53b504dc", "vectorise *\nbind *\n")
    assert items["Mind the tail."]["kind"] == "practice"

    evokernel("memory", "pin", trace["item"])
    task = evokernel.workspace / "cube.py"
    task.write_text((STORED / "square.py").read_text().replace("x * x", "x * x * x"))
    evokernel.with_method("draft_items = 0")("run", task, "--budget", 1)
    pool = evokernel("why", evokernel("log")["attempts"][0]["commit"])["pool"]
    assert trace["item"] in [entry["item"] for entry in pool if entry["credited"]]


def test_a_recipe_with_knobs_points_to_the_changelog(evokernel, tmp_path, monkeypatch):
    recipe = 'id = "a"\ntitle = "A"\ntext = "A."\ntargets = ["cpu"]\nsets = { unroll = 4 }\n'
    (folder := tmp_path / "evokernel/resources/memory").mkdir(parents=True)
    (folder / "mine.toml").write_text("[[item]]\n" + recipe)
    monkeypatch.setitem(ENVIRONMENT, "XDG_CONFIG_HOME", str(tmp_path))
    error = evokernel("memory", "pin", "a", status=2)["error"]
    assert "mine.toml" in error
    assert "changelog" in error
