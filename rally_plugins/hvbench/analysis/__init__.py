"""From figures to ratios and conclusions. Nothing here reads or writes a file."""
