#!/bin/sh
# Installs the project ($1, with any extras) into .venv, with uv or any Python 3.11+.
set -eu

echo "Setting up .venv ..." >&2

if command -v uv >/dev/null 2>&1; then
    [ -x .venv/bin/python ] || uv venv --quiet --python '>=3.11' .venv
    exec uv pip install --quiet --python .venv/bin/python --editable "$1"
fi

if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
    for python in python3 python python3.15 python3.14 python3.13 python3.12 python3.11 ""; do
        if [ -z "$python" ]; then
            echo "Holecard needs Python 3.11 or newer with its venv module (Debian and Ubuntu:" \
                "apt install python3-venv; macOS: brew install python), or uv" \
                "(https://docs.astral.sh/uv/). Install one of them, then run make again." >&2
            exit 1
        fi
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$python" -m venv --clear .venv >/dev/null 2>&1 && break
    done
fi
exec .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable "$1"
