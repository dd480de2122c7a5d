# shellcheck shell=bash
# The set-up that start.sh, test.sh and CI share. Each step is quick when there is nothing to do.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=packaging/python.sh
source "$root/packaging/python.sh"

# Prints the lines of debian-packages.txt for the given steps.
requirements() {
    awk -v steps=" $* " '!/^#/ && index(steps, " " $2 " ")' "$root/packaging/debian-packages.txt"
}

list_requirements() {
    say "Install these with your system's package manager, then run this again:"
    requirements "$@" | cut -c32- | sed 's/^/      /' >&2
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

install_packages() {
    has_apt || return 0 # the build will say whether anything is missing
    local missing=() package
    for package in $(requirements "$@" | cut -d' ' -f1); do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing system packages: ${missing[*]}"
    "${as_root[@]}" apt-get update -q >&2 || say "The package lists could not all be updated; trying with those at hand"
    if ! "${as_root[@]}" apt-get install -qy --no-install-recommends "${missing[@]}" >&2; then
        list_requirements "$@"
        die "apt-get could not install the packages"
    fi
}

# Builds the programs, and with "test" the tests too.
build() {
    local tests=OFF window=${EVOKERNEL_WINDOW:-AUTO} cache=$root/build/CMakeCache.txt log
    if [[ " $* " == *" test "* ]] || grep -qs 'EVOKERNEL_TESTS:BOOL=ON' "$cache"; then tests=ON; fi
    if [[ ! -f $root/build/build.ninja ]] || ! grep -qs "EVOKERNEL_TESTS:BOOL=$tests" "$cache" ||
        ! grep -qs "^EVOKERNEL_WINDOW:.*=$window" "$cache"; then
        say "Configuring the build"
        if ! log=$(cd "$root" && cmake --preset default -DEVOKERNEL_TESTS=$tests -DEVOKERNEL_WINDOW="$window" 2>&1); then
            printf '%s\n' "$log" >&2
            list_requirements "$@"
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

set_up() {
    [[ ${EVOKERNEL_WINDOW:-} == OFF ]] || set -- "$@" window
    install_packages "$@"
    build "$@"
    provide_python
    provide_embedder "$root/core/memory/python"
}
