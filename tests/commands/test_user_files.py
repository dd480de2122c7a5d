"""Lists as spreadsheets save them, and files that are past a limit."""

import os

import pytest

ROWS = [
    ["candidate", "verdict", "tolerance", "notes"],
    ["a.asc", "build_failed", "0.01", 'for the 5" panel'],
    ["b.asc", "passed", "", "x"],
]


def listed(evokernel, folder, text, status=1, encoding="utf-8"):
    (folder / "list.csv").write_text(text, encoding=encoding)
    return evokernel("verify", "--batch", folder / "list.csv", status=status)


def joined(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        joined(ROWS),
        joined(ROWS, "\t"),
        joined(ROWS, "|"),
        "sep=;\n" + joined(ROWS, ";").replace("0.01", "0,01"),
        "Kernels of May, by candidate\n,,\n\n" + joined(ROWS).replace("\n", "\r\n,,,\r\n"),
        "Candidate , VERDICT\n a.asc , Build failed\nb.asc,PASSED",
        'notes,"verdict",candidate\n"two\nlines, ""quoted""",build_failed,a.asc\n,passed,"b.asc"\n',
    ],
)
def test_every_form_of_a_list_has_the_same_rows(evokernel, tmp_path, text):
    rows = listed(evokernel, tmp_path, text, encoding="utf-16")["rows"]
    assert [(row["candidate"], row["expected"]) for row in rows] == [
        ("a.asc", "build_failed"),
        ("b.asc", "passed"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('candidate,notes\na.asc,"5 inch\nb.asc,x\n', "row 2: a cell starts with a quote"),
        ('candidate,notes\na.asc,"5 inch\nb.asc,6"\n', "runs on into the row of b.asc"),
        ("a.asc,x\ncandidate,notes\nb.asc,x\n", "row 1: a.asc is above"),
        ("candidate,tolerance\n\na.asc,0,01\n", "row 3: '01' is in no column"),
        ("candidate,verdict,Verdict\na.asc,built,passed\n", "two columns are named `verdict`"),
        ("candidate,verdict\n,built\n", "row 2: it names no candidate"),
        ("file,verdict\na.asc,built\n", "must be `candidate`"),
    ],
)
def test_a_list_loses_no_row_silently(evokernel, tmp_path, text, cause):
    assert cause in listed(evokernel, tmp_path, text, status=2)["error"]


def test_a_folder_has_candidates_in_any_letter_case(evokernel, tmp_path):
    for name in ("B.ASC", "a.asc", "notes.md"):
        (tmp_path / name).write_bytes(b"\0\1")
    rows = evokernel("verify", "--batch", tmp_path, status=1)["rows"]
    assert [row["candidate"] for row in rows] == ["B.ASC", "a.asc"]


DEEP = 200_000
HEADER = '{"format":"evokernel-pack","version":'


@pytest.mark.parametrize(
    ("command", "name", "text", "cause"),
    [
        ("experiment", "e.toml", "a." * DEEP + "a = 1", "a key has over 32 parts"),
        ("experiment", "e.toml", "# a\n[" + '"a".' * DEEP + "a]", "e.toml:2: a key has over 32 parts"),
        ("experiment", "e.toml", "a = " + "[" * DEEP, "nested over 32 deep"),
        ("experiment", "e.toml", "".join(f"a{i}.b = 1\n" for i in range(DEEP)), "over 20000 keys"),
        ("memory add", "p.html", "<div>" * DEEP + "text", "nested over 250 deep"),
        ("memory add", "p.html", "<p" + "".join(f" a{i}=1" for i in range(DEEP)), "over 2000 attributes"),
        ("memory add", "p.md", "# a\nb\n" * DEEP, "over 50000 headings"),
        ("memory import", "p.pack", HEADER + "[" * DEEP + "]" * DEEP + "}", "not a memory pack"),
        ("memory import", "p.pack", "\n" * 5_000_000, "may have 4000000 lines"),
        ("memory import", "p.pack", None, "the limit is 512"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_past_a_limit_is_refused_with_the_limit(evokernel, tmp_path, command, name, text, cause):
    (tmp_path / name).write_text(text or "")
    if text is None:
        os.truncate(tmp_path / name, 1 << 30)
    assert cause in evokernel(*command.split(), tmp_path / name, status=2)["error"]
