#!/usr/bin/env bash
# Learns the memory that is shipped for a target, and writes it to resources/memory. Run again, it resumes.
# Usage: packaging/learn.sh TARGET [FOLDER]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${1:?name a target, such as cpu or ascend-emu}
program=${EVOKERNEL_PROGRAM:-$root/build/bin/evokernel}
folder=${2:-$root/build/learning/$target}

mkdir -p "$folder"
cd "$folder"
python3 "$root/tests/bench/graphs.py" graphs
ln -sfn "$root/resources/tasks" samples
"$program" experiment "$root/tests/bench/learning.toml" --target "$target" -o learning --verdicts verdicts.db
for tasks in 10 100; do
    "$program" memory export "$tasks-tasks.pack" -w learning/"$tasks"-tasks-*/seed-0
done
"$program" memory export "$root/resources/memory/$target.pack" --recipes -w learning/100-tasks-*/seed-0
