"""Runs the speed benchmarks and prints their ratios as a table."""

import argparse
import sys

from tabulate import tabulate

from benchmarks.speed import ciphers, commands, data_transfer, error, lab_round
from benchmarks.speed.rows import NotMeasured

GROUPS = {
    "bulk": ciphers.measure_bulk_ciphers,
    "public-key": ciphers.measure_public_key_operations,
    "pycryptodome": ciphers.measure_against_pycryptodome,
    "threads": ciphers.measure_thread_scaling,
    "files": data_transfer.measure_files,
    "transfer": data_transfer.measure_plaintext_transfer,
    "error": error.measure_ratio_error,
    "table": commands.measure_large_table,
    "start-up": commands.measure_startup,
    "rally": commands.measure_rally_overhead,
    "demo": commands.measure_demo,
    "round": lab_round.measure_lab_round,
}


def main() -> int:
    """Run the selected groups. Return 1 if a target is missed or could not be measured."""
    parser = argparse.ArgumentParser(description="Exits 1 if a target is missed or could not be measured.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"by default all: {', '.join(GROUPS)}")
    selected_groups = parser.parse_args().groups or GROUPS
    lines = []
    for name in selected_groups:
        if name not in GROUPS:
            parser.error(f"there is no group {name}")
    for name in selected_groups:
        try:
            for row in GROUPS[name]():
                status = "MISSED" if row.is_missed else ""
                lines.append([row.name, row.reference, f"{row.ratio:.2f}", row.target, status, row.detail])
                print(*lines[-1], sep="  ", file=sys.stderr)
        except NotMeasured as reason:
            lines.append([name, "", "", "", "NOT MEASURED", str(reason)])
    print(tabulate(lines, ["What", "Beside", "Ratio", "Target", "", ""], "github", disable_numparse=True))
    return int(any(line[4] for line in lines))


sys.exit(main())
