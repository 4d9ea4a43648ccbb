#!/bin/sh
# `make lowest`: runs some tests ($@) on the lowest version of each dependency that we declare.
set -eu

uv=.venv/bin/uv
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# The oldest Python too, since old versions have no wheels for a new one.
$uv venv --quiet --python 3.11 "$folder/venv"
python=$folder/venv/bin/python
$uv pip compile --quiet --python "$python" --resolution lowest-direct --only-binary :all: \
    --extra cluster --output-file "$folder/lowest.txt" pyproject.toml >/dev/null
$uv pip install --quiet --python "$python" --constraint "$folder/lowest.txt" \
    --editable '.[cluster]' hypothesis pyte pytest pytest-asyncio pytest-timeout pytest-xdist trustme
"$python" -m pytest "$@"
