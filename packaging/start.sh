#!/usr/bin/env bash
# Installs what is missing, builds, and runs `evokernel` with the given arguments.
# With none, it shows a sample being drafted and refined: in the workbench, or here if there is no display.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

set_up build
if (($# == 0)); then
    command=run
    [[ -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} || ! -x $root/build/bin/evokernel-workbench ]] || command=gui
    set -- "$command" softmax --target ascend-emu,cpu
    say "evokernel $*"
fi
exec "$root/build/bin/evokernel" "$@"
