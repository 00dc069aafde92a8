"""Tables that `hvbench compare` opens by name."""
