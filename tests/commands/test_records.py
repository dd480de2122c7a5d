"""What is on record stays so, and the user's own files and items are never lost."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, ENVIRONMENT
from test_formats import STORED, everything, restore
from test_rights import NOBODY


@pytest.fixture
def stored(evokernel):
    restore(STORED / "format-2", evokernel.workspace)
    return evokernel


def as_user(evokernel, folder, script):
    subprocess.run(["git", "clone", "-q", evokernel.workspace / "history.git", folder], capture_output=True)
    identity = "git config user.name Ada; git config user.email ada@example.org"
    script = f"set -e; {identity}; {script}; git rev-parse HEAD"
    return subprocess.check_output(script, shell=True, cwd=folder, text=True).split()[-1]


@pytest.mark.parametrize("how", ["-m faster", "--amend --no-edit"])
def test_a_commit_on_an_attempt_of_format_2_is_not_adopted(stored, tmp_path, how):
    before = everything(stored)
    second = before[0][1]["commit"]
    branch = stored.git("branch", "--format=%(refname:short)", "--list", "*/2").strip()
    edit = f"git checkout -q {second}; echo '// mine' >> kernel.asc; git commit -qa {how}"
    onto = "mine" if "amend" in how else branch
    theirs = as_user(stored, tmp_path, f"{edit}; git push -q origin HEAD:refs/heads/{onto}")
    (stored.workspace / "workspace.db").unlink()
    told = stored.text("repair")
    assert everything(stored) == before
    assert stored.git("rev-parse", branch).strip() == second
    (kept_on,) = stored.git("branch", "--format=%(refname:short)", "--points-at", theirs).split()
    assert kept_on == "mine" or kept_on in told


def test_a_new_best_says_where_a_commit_on_best_went(evokernel, tmp_path):
    evokernel.with_method("draft_items = 0")("run", STORED / "square.py", "--budget", 1)
    theirs = as_user(evokernel, tmp_path, "echo '// mine' >> kernel.asc; git commit -qam mine; git push -q")
    evokernel("run", STORED / "square.py", "--budget", 2)
    (branch,) = evokernel.git("branch", "--format=%(refname:short)", "--points-at", theirs).split()
    assert "/yours-" in branch and branch in evokernel.errors


def test_a_commit_that_an_earlier_repair_adopted_is_disowned(stored, tmp_path):
    before = everything(stored)
    second = before[0][1]["commit"]
    edit = f"git checkout -q {second}; echo '// mine' >> kernel.asc; git commit -qam faster"
    theirs = as_user(stored, tmp_path, f"{edit}; git push -q origin HEAD:refs/heads/mine")
    with contextlib.closing(sqlite3.connect(stored.workspace / "workspace.db")) as database, database:
        database.execute(
            "INSERT INTO attempts SELECT 4, ?1, problem, replace(record, ?2, ?1), source || '// mine' "
            "FROM attempts WHERE git_commit = ?2",
            (theirs, second),
        )
    assert theirs in stored("repair")["fault"]
    assert everything(stored) == before
    assert stored.git("rev-parse", "mine").strip() == theirs


def test_notes_from_before_the_migration_come_back_too(stored):
    with contextlib.closing(sqlite3.connect(stored.workspace / "workspace.db")) as database, database:
        database.execute("INSERT INTO steering VALUES ('fuse', 'banned')")
    stored("memory", "import", STORED / "version-1.pack")
    before = everything(stored)
    (stored.workspace / "workspace.db").unlink()
    assert stored("repair")["losses"] == []
    assert everything(stored) == before
    assert stored("memory", "show", "fuse")["steering"] == "banned"


@pytest.mark.parametrize("migrated", [False, True])
def test_a_read_only_workspace_is_read(stored, migrated):
    with contextlib.closing(sqlite3.connect(stored.workspace / "workspace.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    if migrated:
        stored("memory", "pin", "fuse")
    commit = stored("log")["attempts"][1]["commit"]
    readers = [["log"], ["show", commit], ["why", commit], ["report"], ["memory", "list"]]
    readers += [["memory", "search", "tiles"], ["memory", "show", "fuse"]]
    with tempfile.TemporaryDirectory() as name:  # root reads as another user, to whom its folders are closed
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "bin").mkdir()
        shutil.copy(BUILD / "bin/evokernel", folder / "bin")
        shutil.copytree(BUILD / "share", folder / "share")
        workspace = shutil.copytree(stored.workspace, folder / stored.workspace.name)
        subprocess.run(["chmod", "-R", "a+rX,a-w", workspace], check=True)

        def run(*arguments):
            done = subprocess.run(
                [folder / "bin/evokernel", *arguments, "--json", "--workspace", workspace],
                env={"HOME": folder, "EVOKERNEL_EMBEDDER": "none"},
                capture_output=True,
                **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}),
            )
            return json.loads(done.stdout)

        for arguments in readers:
            assert run(*arguments) == stored(*arguments)
        assert run("memory", "export", folder / "pack")["items"] > 0
        assert "is read-only" in run("memory", "ban", "fuse")["error"]


def test_a_report_replaces_only_its_own_unchanged_files(stored, tmp_path):
    page, table = tmp_path / "report.html", tmp_path / "report.csv"
    table.write_text("my own figures\n")
    assert "report.csv exists" in stored("report", "--html", page, "--csv", table, status=2)["error"]
    assert (page.exists(), table.read_text()) == (False, "my own figures\n")
    stored("report", "--html", page)
    first = page.read_text()
    stored("report", "--html", page, "--check", "paper")
    assert page.read_text() != first
    page.write_text(first + "<p>My remark")
    stored("report", "--html", page, status=2)
    assert page.read_text().endswith("My remark")
    assert stored.text("report", "--csv", "/dev/stdout").startswith("table,arm")


def test_a_pack_that_was_changed_is_not_replaced(stored, tmp_path):
    pack = tmp_path / "mine.pack"
    stored("memory", "export", pack)
    stored("memory", "export", pack)
    pack.write_text(changed := pack.read_text().replace("square", "cube"))
    stored("memory", "export", pack, status=2)
    assert pack.read_text() == changed


def test_a_section_that_was_edited_outlives_its_document(evokernel, tmp_path):
    guide = tmp_path / "guide.md"
    guide.write_text("# Tails\nPad them.\n# Cores\nUse 40.\n")
    tails, _ = evokernel("memory", "add", guide)["results"][0]["items"]
    with contextlib.closing(sqlite3.connect(evokernel.workspace / "workspace.db")) as database, database:
        database.execute("UPDATE items SET text = 'Mask them.' WHERE id = ?", (tails,))
    guide.write_text("# Cores\nUse 48.\n")
    (cores,) = evokernel("memory", "add", guide)["results"][0]["items"]
    assert evokernel("memory", "remove", "doc/guide.md") == {"removed": [cores], "kept": [tails]}
    assert evokernel("memory", "show", tails)["text"] == "Mask them."
    assert evokernel("memory", "remove", tails)["removed"] == [tails]


def test_a_document_is_not_removed_with_its_namesake(evokernel, tmp_path):
    items = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "README.md").write_text(f"# The {name}\nText.\n")
        items += evokernel("memory", "add", tmp_path / name)["results"][0]["items"]
    origin = evokernel("memory", "show", items[0])["origin"]
    assert origin in evokernel("memory", "remove", "doc/README.md", status=2)["error"]
    assert evokernel("memory", "remove", origin)["removed"] == items[:1]
    assert evokernel("memory", "remove", "doc/README.md")["removed"] == items[1:]


@pytest.mark.parametrize("arguments", [["log"], ["log", "--json"], ["memory", "list", "--json"], ["--help"]])
def test_output_to_a_full_disk_is_a_fault(stored, arguments):
    with open("/dev/full", "w") as full:
        command = [BUILD / "bin/evokernel", *arguments, "--workspace", stored.workspace]
        done = subprocess.run(command, env=ENVIRONMENT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3
    assert "No space" in done.stderr or "may be full" in done.stderr


def test_no_text_steers_the_terminal(evokernel):
    note = "Red \u009b31m and \u202esdrawkcab"
    (item,) = evokernel("memory", "add", "--note", note)["results"][0]["items"]
    assert "Red ?31m and ?sdrawkcab" in evokernel.text("memory", "show", item)
    as_json = evokernel.text("memory", "show", item, "--json")
    assert as_json.isascii() and json.loads(as_json)["text"] == note
    assert evokernel.text("memory", "show", note, "--json", status=2).isascii() and evokernel.errors.isascii()
