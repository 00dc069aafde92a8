"""The upgrade gate: pass, regression or inconclusive. `doc/gate.md` gives its rules."""
