"""Adding to the memory, and passing it on."""

import shutil
from pathlib import Path

import pytest

SQUARE = Path(__file__).parent / "workspaces/square.py"
KERNEL = """#include <cstdint>
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    const float* x = static_cast<const float*>(in[0]);
    for (int i = 0; i < 4096; ++i) static_cast<float*>(out[0])[i] = x[i] * x[i];
}
"""


def own_items(evokernel, *flags):
    items = evokernel("memory", "list", *flags)["items"]
    return [item for item in items if item["item"].startswith(("doc/", "note/"))]


def test_a_note_is_added_once_found_and_removed(evokernel):
    note = 'Zebra tiles\'); DROP TABLE items; -- need "care"'
    (added,) = evokernel("memory", "add", "--note", note, "--tag", "softmax,norm", "--target", "cpu")[
        "results"
    ]
    assert evokernel("memory", "add", "--note", note, "--target", "cpu")["results"][0]["status"] == "known"
    assert own_items(evokernel) == []
    found = evokernel("memory", "search", "zebra's tile", "--target", "cpu")
    assert (found["embedder"], found["items"][0]["item"]) == ("none", added["items"][0])
    shown = evokernel("memory", "show", added["items"][0])
    assert (shown["text"], shown["tags"]) == (note, ["softmax", "norm"])
    evokernel("memory", "remove", added["items"][0])
    assert own_items(evokernel, "--target", "cpu") == []
    assert "ban it" in evokernel("memory", "remove", "fuse", status=2)["error"]


def test_a_document_added_again_replaces_only_what_changed(evokernel, tmp_path):
    guide = tmp_path / "my guide.md"
    guide.write_text("# Tails\nPad them.\n# Cores\nUse 40.\n", encoding="utf-16")
    first = evokernel("memory", "add", guide)["results"][0]["items"]
    assert evokernel("memory", "add", tmp_path)["results"][0]["status"] == "known"
    guide.write_text("# Tails\nPad them.\n# Cores\nUse 48.\n")
    second = evokernel("memory", "add", guide)["results"][0]["items"]
    assert (second[0] == first[0], second[1] == first[1]) == (True, False)
    assert [item["item"] for item in own_items(evokernel)] == second
    assert str(tmp_path) not in evokernel.text("memory", "show", second[0])
    assert evokernel("memory", "remove", "doc/my_guide.md")["removed"] == second


def test_a_bad_file_is_named(evokernel, tmp_path):
    (tmp_path / "good.txt").write_text("Sound advice.")
    (tmp_path / "bad.txt").write_bytes(b"\x89PNG\0\0\0\1")
    assert (
        "bad.txt"
        in evokernel("memory", "add", tmp_path / "good.txt", tmp_path / "bad.txt", status=2)["error"]
    )
    assert "--note" in evokernel("memory", "add", "no such file", status=2)["error"]
    assert own_items(evokernel) == []
    results = evokernel("memory", "add", tmp_path, status=1)["results"]
    assert {Path(each["source"]).name: each["status"] for each in results} == {
        "good.txt": "added",
        "bad.txt": "failed",
    }


def test_pairs_are_verified_on_the_way_in(evokernel, tmp_path):
    shutil.copy(SQUARE, tmp_path)
    (tmp_path / "square.cpp").write_text(KERNEL)
    (tmp_path / "square_wrong.cpp").write_text(KERNEL.replace("x[i] * x[i]", "x[i] + x[i]"))
    good, wrong = evokernel("memory", "add", tmp_path, status=1)["results"]
    assert (good["status"], wrong["status"], wrong["items"]) == ("added", "failed", [])
    assert wrong["message"].startswith("infeasible")
    assert KERNEL in evokernel.text("memory", "show", good["items"][0])
    assert evokernel("memory", "add", tmp_path, status=1)["results"][0]["status"] == "known"
    assert len(evokernel("log")["attempts"]) == 2


@pytest.fixture(scope="module")
def learned(new_program):
    program = new_program()
    program("run", SQUARE, "--budget", 2)
    program("memory", "add", "--note", "Mind the tail.")
    return program


def values(program):
    return sorted(
        (each["title"], each["q1"], each["q2"], each["visits"]) for each in program("memory", "list")["items"]
    )


def test_a_pack_carries_items_and_values_once(learned, evokernel, tmp_path):
    pack = tmp_path / "all.pack"
    written = learned("memory", "export", pack)
    assert written["updates"] > 0
    assert evokernel("memory", "import", pack)["items"] == written["items"]
    for program in (evokernel, learned):
        again = program("memory", "import", pack)
        assert (again["items"], again["updates"]) == (0, 0)
    assert values(evokernel) == values(learned)
    assert evokernel("run", SQUARE, "--budget", 2)["tasks"][0]["solved"]


def test_a_pack_can_leave_out_a_task(learned, tmp_path):
    pack = tmp_path / "held out.pack"
    for name in ("square", SQUARE):
        assert learned("memory", "export", "-o", pack, "--without", name)["items"] == 1
        assert "square" not in pack.read_text()
    assert "square" in learned("memory", "export", pack, "--without", "sqare", status=2)["error"]
    assert "not a pack" in learned("memory", "export", learned.workspace / "workspace.db", status=2)["error"]


def test_a_damaged_pack_changes_nothing(learned, evokernel, tmp_path):
    pack = tmp_path / "cut.pack"
    learned("memory", "export", pack)
    pack.write_bytes(pack.read_bytes()[:-60])
    assert "cut short" in evokernel("memory", "import", pack, status=2)["error"]
    assert not evokernel.workspace.exists()


def test_the_latest_pin_or_ban_holds_within_its_reach_and_survives_a_repair(evokernel):
    def steering(target):
        shown = evokernel("memory", "show", "fuse", "--target", target)
        return shown["steering"], [(rule["state"], *rule["reach"].values()) for rule in shown["exceptions"]]

    evokernel("memory", "pin", "fuse", "--task", "gone")
    evokernel("memory", "ban", "fuse")
    evokernel("memory", "pin", "fuse", "--task", SQUARE, "--target", "cpu")
    evokernel("memory", "free", "fuse", "--target", "cuda")
    rules = [("pinned", "cpu", "square"), ("free", "cuda", "")]
    assert (steering("cpu"), steering("cuda")) == (("banned", rules), ("free", rules))
    assert "banned, then pinned for square on cpu, then free on cuda" in evokernel.text("memory", "list")
    (evokernel.workspace / "workspace.db").unlink()
    evokernel("repair")
    assert steering("cpu") == ("banned", rules)
    assert "not for cuda" in evokernel("memory", "ban", "cpu/threads", "--target", "cuda", status=2)["error"]
    evokernel("memory", "free", "fuse")
    assert steering("cpu") == ("free", [])
