# Sourced by the scripts that run on the host: where the lab lives and what it is called.
set -euo pipefail

LAB_DIR=$(realpath -m "${LAB_DIR:-${TMPDIR:-/tmp}/hvbench-lab}")
LAB_NETNS=${LAB_NETNS:-hvbench-lab}
LAB_SRC=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
ROOTFS=$LAB_DIR/rootfs
GUEST=$LAB_DIR/guest
STATE=$LAB_DIR/state

. "$LAB_SRC/inside/progress.sh"

# The Debian mirror that this host's apt already uses.
debian_mirror() {
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | sed -n 1p | grep . ||
        die "apt knows no Debian mirror; run apt-get update"
}

# stamp FILE...: a checksum of the lab's own files, which tells whether what they built is current.
stamp() { (cd "$LAB_SRC" && find "$@" -type f -print0 | sort -z | xargs -0 cat | sha256sum); }

is_up() { [ -e "/run/netns/$LAB_NETNS" ]; }

[ "$(id -u)" = 0 ] || die "the lab needs root, for chroot and namespaces"
