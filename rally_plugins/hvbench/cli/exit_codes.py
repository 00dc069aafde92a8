"""Exit codes."""

DONE, REGRESSION, UNUSABLE, INCONCLUSIVE, FAILED = range(5)
VERDICTS = {"pass": DONE, "regression": REGRESSION, "inconclusive": INCONCLUSIVE}
