"""The controller's end of the agent: its bundle, its messages, and one guest's session."""
