"""The columns of a CSV table that have a fixed meaning."""

IDENTITY_COLUMNS = ("target", "round", "host", "guest")
REPEAT_COLUMNS = ("round", "host", "guest")
"""Those that distinguish repeated measurements of one target."""
STANDARD_METRICS = ("seconds", "mb_per_s", "ops_per_s", "cpu_seconds", "cpu_percent")
