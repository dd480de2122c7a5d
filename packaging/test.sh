#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest: `-L quick` takes under two minutes.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

set_up build test
# The command line's tests need no PyTorch, but they do need the official MCP client.
python=$root/build/test-python/bin/python
if ! "$python" -c 'import mcp, pytest' 2>/dev/null; then
    say "Installing the tests' Python packages"
    /usr/bin/python3 -m venv "$root/build/test-python"
    "$python" -m pip install --quiet --disable-pip-version-check mcp==2.4.1 pytest==8.4.2
fi
say "Testing"
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
