# Sourced by tools/demo and tools/test: makes sure that $top/.venv is a virtual environment of Python 3.15 or later.

is_supported_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

create_venv() {
    for python in python3 python3.15; do
        if is_supported_python "$python"; then
            "$python" -m venv --clear "$top/.venv"
            return
        fi
    done
    echo "hvbench requires Python 3.15 or later, and neither python3 nor python3.15 on PATH is that." >&2
    exit 2
}

if [ ! -x "$top/.venv/bin/pip" ] || ! is_supported_python "$top/.venv/bin/python"; then
    create_venv
fi
