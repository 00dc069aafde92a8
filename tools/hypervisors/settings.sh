# Sourced by the scripts that run on the real machine. They keep their files beside the lab's.
. "$(dirname "${BASH_SOURCE[0]}")/../lab/settings.sh"
HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
OUT=$LAB_DIR/hypervisors
