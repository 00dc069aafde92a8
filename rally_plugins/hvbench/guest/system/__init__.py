"""The agent's use of the guest's operating system."""
