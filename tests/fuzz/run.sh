#!/usr/bin/env bash
# run.sh [SECONDS [NAME...]] fuzzes each parser, from the inputs in seeds/. An input that fails is left in build/fuzz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
build=$(realpath ../..)/build/fuzz seconds=${1:-180}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(ls seeds)

cmake -S ../.. -B "$build" --preset sanitize-core -DEVOKERNEL_SANITIZERS=fuzzer-no-link,address,undefined >/dev/null
cmake --build "$build" --target "${names[@]/%/_fuzzer}"
for name in "${names[@]}"; do
    mkdir -p "$build/corpus/$name"
    "$build/bin/${name}_fuzzer" -max_total_time="$seconds" -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
        -artifact_prefix="$build/$name-" "$build/corpus/$name" "seeds/$name"
done
