"""The agent that runs in each guest. Standard library only, Python 3.9 or later."""
