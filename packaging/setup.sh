# shellcheck shell=bash
# The set-up that start.sh, test.sh and CI share. Each step is quick when there is nothing to do.
# Its callers run with `set -euo pipefail`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
probe=$root/core/task/python/evokernel_bridge/probe.py
# shellcheck source=packaging/python.sh
source "$root/packaging/python.sh"

# Prints the lines of debian-packages.txt for the given steps.
requirements() {
    awk -v steps=" $* " '!/^#/ && index(steps, " " $2 " ")' "$root/packaging/debian-packages.txt"
}

list_requirements() {
    say "This needs the following. docs/installing.md has their names on other systems:"
    requirements "$@" | cut -c32- | sed 's/^/      /' >&2
}

missing_packages() {
    comm -23 <(requirements "$@" | cut -d' ' -f1 | sort) \
        <(dpkg-query -W -f='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort)
}

apt_as_root() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo. As root, run: apt-get $*"
        as_root=(sudo "${as_root[@]}")
    fi
    "${as_root[@]}" apt-get "$@" >&2
}

lists_are_updated=false
update_lists() {
    $lists_are_updated || ! { ((EUID == 0)) || command -v sudo >/dev/null; } || apt_as_root update -q ||
        say "The package lists could not all be updated; trying with those at hand"
    lists_are_updated=true
}

# Installs the packages of the given steps. The program works without those of "clang" and "window", so either step
# is left out where the system does not offer all of it, as on Ubuntu 22.04.
install_packages() {
    # Without apt, the build will say whether anything is missing.
    [[ ${EVOKERNEL_APT:-} != OFF ]] && command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local wanted=() missing step
    for step in "$@"; do
        mapfile -t missing < <(missing_packages "$step")
        ((${#missing[@]})) || continue
        if [[ $step != clang && $step != window ]]; then
            update_lists
        elif ! apt-get install --simulate --no-install-recommends "${missing[@]}" &>/dev/null; then
            say "Going on without the $step packages, since apt's lists do not have them all"
            continue
        fi
        wanted+=("${missing[@]}")
    done
    ((${#wanted[@]})) || return 0

    update_lists
    say "Installing system packages: ${wanted[*]}"
    if ! apt_as_root install -qy --no-install-recommends "${wanted[@]}"; then
        list_requirements "$@"
        die "apt-get could not install the packages. If you provide them another way, set EVOKERNEL_APT=OFF"
    fi
}

has_old_gcc() { command -v g++ >/dev/null && (($(g++ -dumpversion | cut -d. -f1) < 12)); }

# Builds the programs, and with "test" the tests too.
build() {
    local tests=OFF window=${EVOKERNEL_WINDOW:-AUTO} cache=$root/build/CMakeCache.txt log
    if [[ " $* " == *" test "* ]] || grep -qs 'EVOKERNEL_TESTS:BOOL=ON' "$cache"; then tests=ON; fi
    if [[ ! -f $root/build/build.ninja ]] || ! grep -qs "EVOKERNEL_TESTS:BOOL=$tests" "$cache" ||
        ! grep -qs "^EVOKERNEL_WINDOW:.*=$window" "$cache"; then
        say "Configuring the build"
        local options=(-DEVOKERNEL_TESTS="$tests" -DEVOKERNEL_WINDOW="$window")
        ! has_old_gcc || options+=(-DCMAKE_CXX_COMPILER=g++-12)
        if ! log=$(cd "$root" && cmake --preset default "${options[@]}" 2>&1); then
            printf '%s\n' "$log" >&2
            list_requirements python "$@"
            die "the build could not be configured"
        fi
    fi
    local targets=(evokernel-programs)
    [[ " $* " != *" test "* ]] || targets=(all)
    say "Building"
    # With a base folder, ccache serves a checkout at any path.
    CCACHE_BASEDIR=$root cmake --build "$root/build" --parallel "$(nproc)" --target "${targets[@]}" >&2 ||
        die "the build failed"
}

provide_programs() {
    install_packages "$@"
    ! has_old_gcc || install_packages gcc-12
    build "$@"
}

provide_environments() {
    export PIP_QUIET=1 # its progress would be mixed with the build's
    provide_python
    provide_embedder "$root/core/memory/python"
}

set_up() {
    set -- "$@" clang
    [[ ${EVOKERNEL_WINDOW:-} == OFF ]] || set -- "$@" window
    install_packages python
    choose_python
    # apt and pip each keep one core busy at most, so they work side by side. Unlike a background job, a pipeline
    # is reached by Ctrl+C.
    provide_environments >&2 | provide_programs "$@"
}
