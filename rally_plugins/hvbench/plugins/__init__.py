"""Thin adapters for Rally. Every `rally` command imports these, so they import the rest only when called."""
