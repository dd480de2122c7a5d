# shellcheck shell=bash
# Gives the user the Python environments that the program needs. `evokernel setup` runs this with the folder of the
# embedding worker and the script that probes a Python. setup.sh takes its functions.

torch_version=2.13.0
private_python=${XDG_DATA_HOME:-$HOME/.local/share}/evokernel/python
embedder_python=${XDG_DATA_HOME:-$HOME/.local/share}/evokernel/embedder

# Progress goes to standard error, so that a command's JSON stays clean.
say() { printf '==> %s\n' "$*" >&2; }
die() {
    printf 'error: %s\n' "$*" >&2
    exit 3
}

# Whether the program would accept a Python. If not, it says why.
is_suitable() { "$1" -c "$(<"$probe")" 3>/dev/null; }

# The system's own Python outlasts any other, but on some systems it is too old.
system_python() {
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null && echo /usr/bin/python3 || echo python3
}

# Leaves the Python that the program will use in EVOKERNEL_PYTHON.
choose_python() {
    [[ -z ${EVOKERNEL_PYTHON:-} ]] || return 0
    export EVOKERNEL_PYTHON=$private_python/bin/python
    if [[ ! -e $private_python ]] && is_suitable python3 2>/dev/null; then EVOKERNEL_PYTHON=python3; fi
}

provide_python() {
    choose_python
    local objection
    ! objection=$(is_suitable "$EVOKERNEL_PYTHON" 2>&1) || return 0
    if [[ $EVOKERNEL_PYTHON != "$private_python/bin/python" ]]; then
        say "Warning: EVOKERNEL_PYTHON cannot run tasks: $objection"
        return 0
    fi

    say "Installing PyTorch $torch_version into $private_python"
    local pip=("$EVOKERNEL_PYTHON" -m pip install --disable-pip-version-check)
    "$(system_python)" -m venv "$private_python" >&2 || die "Python could not make a virtual environment"
    if ! "${pip[@]}" --retries 1 --index-url https://download.pytorch.org/whl/cpu "torch==$torch_version" >&2; then
        say "PyTorch's CPU build is out of reach; taking the much larger default build"
        "${pip[@]}" "torch==$torch_version" >&2 || die "pip could not install PyTorch"
    fi
    "${pip[@]}" numpy >&2 || die "pip could not install NumPy"
}

install_embedder_packages() {
    local python=$embedder_python/bin/python
    ! "$python" -c 'import huggingface_hub, onnxruntime, tokenizers' 2>/dev/null || return 0
    "$(system_python)" -m venv --clear "$embedder_python" >&2 &&
        "$python" -m pip install --disable-pip-version-check --quiet --retries 1 \
            'huggingface_hub<3' 'onnxruntime<2' 'tokenizers<2' >&2
}

# The default embedding model and its run-time, in an environment of their own. Memory works without them, so a
# failure is only a warning, and is not tried again for a day.
# The argument is the folder of its worker.
provide_embedder() {
    local worker=$1 python=$embedder_python/bin/python model
    [[ ${EVOKERNEL_EMBEDDER:-} != none ]] || return 0
    model=$(<"$worker/default-model.txt")
    ! grep -qsxF "$model" "$embedder_python/installed" || return 0
    [[ -z $(find "$embedder_python/tried" -mtime 0 2>/dev/null) ]] || return 0

    say "Installing the embedding model $model, and its run-time into $embedder_python"
    if install_embedder_packages && "$python" -B "$worker/embedding_worker.py" "$model" --fetch; then
        echo "$model" >"$embedder_python/installed"
    else
        say "Warning: memory will be searched by words alone. To try again today, delete $embedder_python/tried"
        touch "$embedder_python/tried" || true
    fi
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    set -euo pipefail
    probe=$2
    provide_python
    provide_embedder "$1"
fi
