"""The host's account of each guest's CPU time."""
