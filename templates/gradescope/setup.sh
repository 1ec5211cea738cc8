#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

# Gradescope's harness needs the image's python3 as it is, so ours goes beside it.
is_recent() { "$1" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
python=python3
is_recent "$python" || python=python3.11
if ! is_recent "$python"; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        python=python3
    fi
    apt-get install -y --no-install-recommends "$python" "$python-venv"
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --only-binary :all: -r "$root/source/requirements.txt"
cd "$root/source"
"$root/venv/bin/python" -E -m autograder.workflow.hosted rehearse "$root"
