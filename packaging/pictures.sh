#!/usr/bin/env bash
# Makes the manual's pictures again, from the real window on a short run on the emulator. It needs no display.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

EVOKERNEL_WINDOW=ON set_up build test
CCACHE_BASEDIR=$root cmake --build "$root/build" --target evokernel-pictures
cd "$root/docs"
"$root/build/bin/evokernel-pictures"
