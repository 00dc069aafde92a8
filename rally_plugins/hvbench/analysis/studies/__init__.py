"""The questions that the encryption studies put to each cipher. `doc/report.md` explains the answers."""
