"""What a run measured: records, factors, facts, metrics and failures. Nothing here does I/O."""
