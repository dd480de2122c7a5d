import csv
import json
import shutil
from pathlib import Path

import pytest
from operator_project import BARE_FILES, BINDING, SIX_STRINGS, TASK

CALL = "custom_ops_lib.shift(x, self.other_name, scale=self.scale)"
RETURN = f"return {CALL}"
COPIES = "custom_ops_lib.shift(x.double().t().contiguous().t().contiguous().float(), self.other_name, 1.5)"
TWO_TYPES = "custom_ops_lib.shift(x.half(), torch.zeros(64).half(), 0.5).float(), self.other_name, 3"
NEXT_STRING = "'''\nmodel_src = " + '"""'
ALIAS = "import custom_ops_lib as library; library.shift = library.scale_shift"

# What is replaced, by what, the verdict with its part, and some of the message.
SIX_STRING_CASES = {
    "as_written": ("", "", "passed", ""),
    "copies_round_it": (CALL, COPIES, "passed", ""),
    "two_types": ("x, self.other_name, scale=self.scale", TWO_TYPES, "passed", ""),
    "no_binding": (BINDING + NEXT_STRING, NEXT_STRING + ALIAS, "passed", ""),
    "converted_arguments": (
        "x, bias, scale, y)",
        "ConvertType(x), bias, ConvertType(scale), y)",
        "passed",
        "",
    ),
    "host_writes_a_tensor": (
        "EXEC_NPU_CMD(aclnnScaleShift, x, bias, scale, y)",
        "auto held = at::empty({1}, at::kDouble); *held.data_ptr<double>() = scale;"
        "EXEC_NPU_CMD(aclnnScaleShift, x, bias, held.clone().item<double>(), y)",
        "passed",
        "",
    ),
    "host_reads_an_input": (
        "return y;",
        "x.cpu().data_ptr<float>(); return y;",
        "undecided",
        "reads the values",
    ),
    "experts_language": (
        "using namespace AscendC;",
        "using namespace AscendC;\n"
        "struct Pair { __forceinline__ [aicore] Pair() = default; float32_t a; int b; };\n"
        "template <int> struct Holder { template <class T> struct In; template <> struct In<int> {}; };\n"
        "__aicore__ inline int first() { Pair pair; pair = {1.0f, 2}; return unlikely(block_idx == 0); }",
        "passed",
        "",
    ),
    "two_things_lacking": ("Muls(", "GroupNorm(); DropOut(); Muls(", "undecided", "`GroupNorm`, `DropOut`"),
    "shape_member": (
        "->GetStorageShape();",
        "->GetOriginShape().GetOriginShape();",
        "build_failed host",
        "no member",
    ),
    "host_has_no_libm": ("SetTilingKey(1)", "SetTilingKey(sqrtf(1))", "build_failed host", "sqrtf"),
    "header_misnamed": (
        '"scale_shift_tiling.h"',
        '"shift_tiling.h"',
        "build_failed host",
        "is op_host/scale_shift_tiling.h",
    ),
    "uneven_types": (
        'offset").ParamType(REQUIRED).Follow("x")',
        'offset").DataType({ge::DT_FLOAT})',
        "build_failed host",
        "same number",
    ),
    "other_chip": ("ascend910b", "ascend310p", "build_failed host", "AddConfig"),
    "invented_call": ("Muls(", "Subs(", "build_failed device", "Subs"),
    "double": ("(data.scale)", "(data.scale * 1.1)", "build_failed device", "double"),
    "unregistered_tiling": (
        "CLASS(ScaleShift,",
        "CLASS(Other,",
        "build_failed device",
        "REGISTER_TILING_DATA_CLASS",
    ),
    "binding_typo": ("return y;", "return z;", "build_failed binding", "op.cpp"),
    "real_host_call": ("context->SetTilingKey(1)", "context->SetTilingCond(1)", "undecided", "not emulated"),
    "real_torch_call": ("return y;", "return y.unfold(0, 1, 1);", "undecided", "not emulated"),
    "reads_a_value": ("scale=self.scale", "scale=x[0, 0].item()", "undecided", "item()"),
    "wrong_shape": (
        RETURN,
        RETURN + ".flatten()",
        "run_failed",
        "shape failure: output `result` should be [8, 64]",
    ),
    "wrong_type": (RETURN, RETURN + ".half()", "run_failed", "type failure: output"),
    "wrong_count": (RETURN, RETURN + ", x", "run_failed", "tuple-length failure"),
    "wrong_values": (", scale=self.scale", "", "run_failed", "numeric failure"),
    "undefined_types": ("shift(x, self", "shift(x.half(), self", "run_failed", "is given (float16, float32"),
    "input_left_out": ("x, bias, scale, y)", "x, scale, y)", "run_failed", "it takes (x, offset, scale, y)"),
    "real_left_out": ("bias, scale, y)", "bias, y)", "run_failed", "numeric failure"),
    "real_out_of_place": ("bias, scale, y)", "bias, y, scale)", "passed", ""),
    "failed_check": (
        "shift(x, self",
        "shift(x[0], self",
        "run_failed",
        "model_new.py:9: RuntimeError: x has sizes [64]",
    ),
    "strided_input": ("shift(x, self", "shift(x.t(), self", "run_failed", "not contiguous"),
    "tiling_crashes": ("GetFloat(0)", "GetFloat(1)", "run_failed", "tiling function of ScaleShift crashed"),
    "key_with_no_branch": ("SetTilingKey(1)", "SetTilingKey(2)", "run_failed", "sets key 2"),
    "model_crashes": (RETURN, "import os; os.abort()", "run_failed", "crashed"),
    "model_computes": (
        RETURN,
        "return x * self.scale + self.other_name",
        "refused",
        "model_new.py:9: PyTorch's `mul`",
    ),
    "model_falls_back": (
        RETURN,
        f"try: x = x + 0\n        except Exception: pass\n        {RETURN}",
        "refused",
        "`add`",
    ),
    "model_skips_it": (
        RETURN,
        f"{CALL}; return x.clone()",
        "refused",
        "does not come from the project's kernel",
    ),
    "binding_computes": ("return y;", "return at::relu(y);", "refused", "`relu`"),
    "built_in_operator": ("aclnnScaleShift", "aclnnAdd", "refused", "only the project's own"),
    "assembly": (
        "TPipe pipe;",
        '\n#define JOIN(a, b) a##b\nJOIN(a, sm)(""); TPipe pipe;',
        "refused",
        "op_kernel/scale_shift.cpp:14",
    ),
}

BAD_INFERENCE = ("*context->GetInputShape(0);", "gert::Shape({1});")
# The wiring file, a change to the host code, the verdict, and some of the message.
FOLDER_CASES = {
    "by_order_and_name": (None, ("", ""), "passed", ""),
    "attribute_given": ({"attributes": {"scale": 2}}, ("", ""), "run_failed", "numeric failure"),
    "bad_inference": (None, BAD_INFERENCE, "run_failed", "should be [8, 64], and is [1]"),
    "output_given": ({"inputs": {"offset": "bias"}, "outputs": {"y": "result"}}, BAD_INFERENCE, "passed", ""),
    "unknown_tensor": ({"inputs": {"offset": "beta"}}, ("", ""), "run_failed", "the task has: x, bias"),
    "unknown_section": ({"input": {}}, ("", ""), "run_failed", "may have `operator`"),
}


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def write_folder(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


@pytest.fixture(scope="module")
def batch(new_program, tmp_path_factory):
    """Scores every case in one run, since each run starts PyTorch."""
    folder = tmp_path_factory.mktemp("projects")
    (folder / "task.py").write_text(TASK)
    rows = [["candidate", "task", "verdict", "part", "group"]]
    for name, (old, new, verdict, _) in SIX_STRING_CASES.items():
        (folder / f"{name}.txt").write_text(changed(SIX_STRINGS, old, new))
        rows.append([f"{name}.txt", "task.py", *verdict.partition(" ")[::2], "six, strings"])
    for name, (wiring, change, verdict, _) in FOLDER_CASES.items():
        files = BARE_FILES | ({"wiring.json": json.dumps(wiring)} if wiring else {})
        files["op_host/scale_shift.cpp"] = changed(files["op_host/scale_shift.cpp"], *change)
        write_folder(folder / name, files)
        rows.append([name, "task.py", verdict, "", "folders"])
    rows.append(["missing.txt", "task.py", "passed", "", "folders"])
    with (folder / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)

    program = new_program()
    program.folder = folder
    program.command = ("verify", "--batch", folder / "list.csv", "--check", "paper", "--trials", 1)
    program.report = program(*program.command, status=1)
    program.rows = {row["candidate"].removesuffix(".txt"): row for row in program.report["rows"]}
    return program


@pytest.mark.parametrize("name", [*SIX_STRING_CASES, *FOLDER_CASES])
def test_each_project_gets_its_verdict_and_reason(batch, name):
    *_, verdict, words = (SIX_STRING_CASES | FOLDER_CASES)[name]
    row = batch.rows[name]
    assert f"{row['verdict']} {row['part']}".strip() == verdict, row["message"]
    assert words in row["message"]


def test_copies_round_a_kernel_take_time(batch):
    plain, copying = batch.rows["as_written"], batch.rows["copies_round_it"]
    assert copying["latency_us"] > plain["latency_us"] == batch.rows["by_order_and_name"]["latency_us"]
    assert "4 in each call" in " ".join(copying["warnings"])


def test_a_batch_counts_its_rows_and_resumes(batch):
    assert batch.report["confusion"]["folders"]["passed"] == {"passed": 2, "unusable": 1}
    results = batch.workspace / "batch-results.jsonl"
    first, *rest = results.read_text().splitlines()
    results.write_text("\n".join([*rest, first[:30]]))  # as if it had been killed in mid-line

    assert f"{len(batch.rows) - 1} of {len(batch.rows)} as expected" in batch.text(*batch.command, status=1)
    assert (
        json.loads(results.read_text().splitlines()[len(rest) + 1 :].pop())["key"] == json.loads(first)["key"]
    )
    assert len(results.read_text().splitlines()) == len(rest) + 2


def test_a_batch_verifies_again_when_sizes_come_to_vary(evokernel, tmp_path):
    doctor = Path(__file__).parents[2] / "resources/doctor"
    shutil.copy(doctor / "add.cpp", tmp_path)
    batch = ("verify", "--batch", tmp_path, doctor / "add.py", "--target", "cpu")
    assert evokernel(*batch)["rows"][0]["verdict"] == "passed"
    assert evokernel(*batch, "--vary", "count=1,64", status=1)["rows"][0]["verdict"] == "build_failed"


def test_a_rehearsal_finds_the_fault_that_shrinking_hides(evokernel, tmp_path):
    for name, sizes in {"long": "1 << 14, 1 << 15", "many": "1 << 15, 1 << 14"}.items():
        (tmp_path / f"{name}.py").write_text(changed(TASK, "8, 64", sizes))
    (tmp_path / "kernel.txt").write_text(SIX_STRINGS)
    (tmp_path / "list.csv").write_text("candidate,task\nkernel.txt,long.py\nkernel.txt,many.py")
    batch = ("verify", "--batch", tmp_path / "list.csv", "--check", "paper", "--trials", 1, "--fit", "tiny")
    assert [row["verdict"] for row in evokernel(*batch)["rows"]] == ["passed", "passed"]

    long, many = evokernel(*batch, "--rehearse", status=1)["rows"]
    assert long["verdict"] == "run_failed"
    assert "at the written sizes" in long["message"]
    assert "out of bounds in the unified buffer" in long["message"]
    assert (many["verdict"], many["warnings"]) == ("passed", [])


def test_the_host_may_read_an_argument_that_never_changes(evokernel, tmp_path):
    task = changed(TASK, "x):\n        return x * self.scale", "x, scale):\n        return x * scale")
    for name, scale in {"fixed": "torch.tensor(3.0)", "drawn": "torch.rand(())"}.items():
        (tmp_path / f"{name}.py").write_text(changed(task, "columns)]", f"columns), {scale}]"))
    model = changed(SIX_STRINGS, "forward(self, x)", "forward(self, x, scale)")
    (tmp_path / "kernel.txt").write_text(changed(model, "scale=self.scale", "scale=scale.item()"))
    (tmp_path / "list.csv").write_text("candidate,task\nkernel.txt,fixed.py\nkernel.txt,drawn.py")
    for check, verdicts in {"paper": ["passed", "undecided"], "strict": ["undecided"] * 2}.items():
        rows = evokernel("verify", "--batch", tmp_path / "list.csv", "--check", check, status=1)["rows"]
        assert [row["verdict"] for row in rows] == verdicts


def test_a_kernel_with_other_underscores_leaves_the_skeleton_in_place(evokernel, tmp_path):
    (tmp_path / "task.py").write_text(TASK)
    misspelt = SIX_STRINGS.replace("scale_shift", "scaleshift")
    cases = {"defines.txt": misspelt, "leaves.txt": changed(misspelt, "OP_ADD(ScaleShift);", "")}
    write_folder(tmp_path / "candidates", cases)
    defines, leaves = evokernel("verify", "--batch", tmp_path / "candidates", tmp_path / "task.py", status=1)[
        "rows"
    ]
    assert (defines["verdict"], defines["part"]) == ("build_failed", "host")
    assert "redefinition of ScaleShift" in defines["message"]
    assert leaves["verdict"] == "run_failed"
    assert "Name the kernel scale_shift" in leaves["message"]


def test_a_folder_can_be_built_with_no_task(evokernel, tmp_path):
    write_folder(tmp_path, {"a.py": SIX_STRINGS, **{f"b/{path}": text for path, text in BARE_FILES.items()}})
    rows = evokernel("verify", "--batch", tmp_path)["rows"]
    assert [(row["candidate"], row["verdict"]) for row in rows] == [("a.py", "built"), ("b", "built")]


def test_a_compile_option_cannot_hide_a_forbidden_word(evokernel, tmp_path):
    kernel = changed(BARE_FILES["op_kernel/scale_shift.cpp"], "TPipe pipe;", 'HIDDEN(""); TPipe pipe;')
    options = "add_ops_compile_options(ALL OPTIONS -DHIDDEN=asm)"
    files = BARE_FILES | {"op_kernel/scale_shift.cpp": kernel, "op_kernel/CMakeLists.txt": options}
    write_folder(tmp_path / "project", files)
    (row,) = evokernel("verify", "--batch", tmp_path, status=1)["rows"]
    assert row["verdict"] == "refused"
    assert row["message"].startswith("op_kernel/CMakeLists.txt")


def test_a_project_passes_the_strict_check_and_is_recorded(batch):
    verify = ("verify", batch.folder / "task.py", batch.folder / "as_written.txt")
    assert batch(*verify)["outcome"] == "feasible"
    batch.text(*verify, "--target", "cpu", status=2)


@pytest.mark.parametrize(
    ("text", "words"),
    [("path\na.py", "must be `candidate`"), ("candidate,verdict\na.py,fine", "row 2: 'fine' is not one of")],
)
def test_a_bad_list_is_explained(evokernel, tmp_path, text, words):
    (tmp_path / "list.csv").write_text(text)
    evokernel.text("verify", "--batch", tmp_path / "list.csv", status=2)
    assert words in evokernel.errors
