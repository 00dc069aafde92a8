"""Plots as inline SVG. Only this package imports matplotlib, so import it with `lazy from`."""
