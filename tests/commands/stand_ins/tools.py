#!/usr/bin/python3
"""Stands in for the vendors' programs, under each of their names. Each checks its command line, and then
plays its documented output. A file in the toolkit's `play` folder makes one of them misbehave."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(sys.argv[0]).absolute().parents[1]
LINE = " ".join(sys.argv[1:])
LAUNCH = r"([\w:]+(?:<[^<>;]*>)?)<<<(.*?)>>>"


def expect(pattern):
    return re.fullmatch(pattern, LINE) or sys.exit(f"{sys.argv[0]}: unexpected arguments: {LINE}")


def played(name):
    file = ROOT / "play" / name
    return file.read_text() if file.exists() else ""


def next_load():
    """The next of the percentages to be played; the last one stays."""
    loads = played("loads").split() or ["0"]
    (ROOT / "play/loads").write_text(" ".join(loads[1:] or loads))
    return loads[0]


def compile_as(name, source, *options, output=("-shared", "-o", "kernel.so")):
    Path("plain.cpp").write_text(f'#line 1 "{name}"\n{source}')
    flags = ["-std=c++20", "-fPIC", "-fno-exceptions", "-w", "-I.", *output]
    if status := subprocess.run(["/usr/bin/g++", *flags, "plain.cpp", *options], check=False).returncode:
        sys.exit(status)


def nvcc():
    expect(
        r"kernel.cu -I. -std=c\+\+20 -O3 \S+ -arch=sm_89 -cudart shared -shared -Xcompiler -fPIC --keep "
        r"-Xlinker=--as-needed -lcuda -Xlinker=-rpath,\S+ -o kernel.so"
    )
    source = re.sub(
        LAUNCH + r"(\(.*?\));", r"launch([&] { \1\3; }, \2);", Path("kernel.cu").read_text(), flags=re.S
    )
    compile_as("kernel.cu", source, "-include", ROOT / "include/launch.h")


def nvidia_smi():
    device, query = expect(r"--id=(?:GPU-stand-in-)?([01]) (\S+)( --format=csv,noheader(,nounits)?)?").group(
        1, 2
    )
    answers = {
        "--query-gpu=uuid,name,compute_mode": lambda: (
            f"GPU-stand-in-{device}, Stand-in GPU {'AB'[int(device)]}, {played('mode') or 'Default'}"
        ),
        "--query": lambda: f"GPU 00000000:01:00.0\n    Minor Number     : 10{device}",
        "--query-gpu=utilization.gpu": next_load,
        "--query-compute-apps=pid": lambda: "",
    }
    print(answers[query]())


def ncu():
    options = r"--csv --page raw --print-units base --clock-control none --launch-count \d+"
    metrics, log, program = expect(options + r" --metrics (\S+) --log-file (\S+) (.*)").groups()
    subprocess.run(program.split(), check=True)
    columns = sorted(metrics.split(","))
    values = {
        "gpu__time_duration.sum": "38,400",
        "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": "86.5",
    }
    lines = [["ID", "Kernel Name", *columns], ["", "", *["%"] * len(columns)]]
    lines.append(["0", "add(const float *, float *)", *[values.get(column, "n/a") for column in columns]])
    table = "\n".join(",".join(f'"{cell}"' for cell in line) for line in lines)
    Path(log).write_text(f"==PROF== Connected to process 7\n{played('ncu') or table}\n")


def bisheng():
    expect(r"kernel.asc -I. -std=c\+\+17 -O2 -DASCENDC_DUMP=0 --npu-arch=dav-2201 -shared -fPIC -o kernel.so")
    if complaint := played("bisheng"):
        sys.exit(complaint)
    launch = r"::evokernel_emu::launch([](auto... given) { \1(given...); }, \2)"
    source = re.sub(LAUNCH, launch, Path("kernel.asc").read_text(), flags=re.S)
    fail = r'([] { extern void fail(int) asm("stand_in_exception"); fail(\1); })();'
    source = re.sub(r"// It fails here with (\d+)\.", fail, source)
    options = [f"-I{ROOT}/emulator"]
    if re.search(r"\b(Mmad|ASCEND_IS_AIC)\b", source):  # it is built once for each kind of core
        options += ["-DEMU_UNDECLARED_TYPE=OneToTwo", "-fno-gnu-unique"]
        compile_as("kernel.asc", source, *options, "-DEMU_CUBE_HALF", output=("-c", "-o", "cube.o"))
        hide = ["--remove-section=.group", "--keep-global-symbol=none"]
        subprocess.run(["/usr/bin/objcopy", *hide, "cube.o"], check=True)
        options.append("cube.o")
    compile_as("kernel.asc", source, *options, ROOT / "lib64/libascendcl.so", played("emulator"))


def npu_smi():
    expect("info")
    load, chip = next_load(), played("chip") or "910B3"
    print("| NPU   Name    | Health       | Power(W)   Temp(C)           Hugepages-Usage(page) |")
    print("| Chip          | Bus-Id       | AICore(%)  Memory-Usage(MB)  HBM-Usage(MB)         |")
    for device in (0, 1):
        print(
            f"| {device}     {chip}   | OK           | 90.1       40                0    / 0              |"
        )
        print(f"| 0             | 0000:C{device}:00.0 | {load}     0    / 0     3200 / 65536     |")
    print("| NPU     Chip  | Process id   | Process name      | Process memory(MB)              |")
    print("| No running processes found in NPU 0                                                |")
    print("| 1       0     | 4242         | python            | 110                             |")


def msprof():
    passes = "--aic-metrics=PipeUtilization,Memory,ResourceConflictRatio"
    output, program = expect(rf"op --output=(\S+) {passes} --launch-count=\d+ (.*)").groups()
    if Path(output).parent.stat().st_mode & 0o022 or played("msprof"):
        sys.exit(played("msprof") or "[ERROR] the output's parent is writable by others")
    subprocess.run(program.split(), check=True)
    files = {
        "OpBasicInfo": ("Op Name,Op Type,Task Duration(us),Block Dim", ["add,vector,20.0,40"]),
        "PipeUtilization": (
            "block_id,sub_block_id,aic_cube_ratio,aiv_time(us),aiv_mte2_ratio,aiv_vec_ratio,aiv_scalar_ratio",
            [f"{block},vector0,NA,18.0,0.8,0.1,0.2" for block in range(40)],
        ),
        "Memory": ("block_id,aiv_gm_to_ub_bw(GB/s)", ["0,30", "1,50"]),
        "ResourceConflictRatio": ("block_id,aiv_vec_bank_cflt_ratio", ["0,0.05"]),
    }
    folder = Path(output) / "OPPROF_20260101120000_A"
    folder.mkdir(parents=True)
    for name, (header, rows) in files.items():
        (folder / f"{name}.csv").write_text("\n".join([header, *rows, ""]))


BUILD = """set -e
test -f op_host/scale_shift_tiling.h -a -f op_host/scale_shift.cpp -a ! -f op_host/generated.cpp
if grep -n no_such_call op_kernel/scale_shift.cpp; then
    echo "$PWD/op_kernel/scale_shift.cpp:9:5: error: use of undeclared identifier 'no_such_call'"; exit 2
fi
mkdir build_out
cat > build_out/custom_opp_linux.run <<'END'
set -e
test "$1" = --quiet -a "${2%%=*}" = --install-path
api=${2#*=}/vendors/customize/op_api
mkdir -p "$api/include" "$api/lib"
cp "$ASCEND_HOME_PATH/include/aclnn_scale_shift.h" "$api/include"
ln -s "$ASCEND_HOME_PATH/lib64/libascendcl.so" "$api/lib/libcust_opapi.so"
END
"""


def msopgen():
    expect("gen -i op.json -c ai_core-Ascend910B3 -lan cpp -out Op")
    (operator,) = json.loads(Path("op.json").read_text())
    assert operator["op"] == "ScaleShift"
    assert [tensor["type"] for tensor in operator["input_desc"]] == [["float16", "float32"]] * 2
    assert operator["attr"] == [
        {"name": "scale", "param_type": "optional", "type": "float", "default_value": 1}
    ]
    for part in ("op_host", "op_kernel"):
        Path("Op", part).mkdir(parents=True)
        Path("Op", part, "generated.cpp").touch()
    Path("Op/build.sh").write_text(BUILD)


globals()[Path(sys.argv[0]).name.replace("-", "_")]()
