"""Speed beside peers and floors, as ratios from one run. `doc/figures.md` has the methods."""
