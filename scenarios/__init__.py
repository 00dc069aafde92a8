"""The shipped Rally tasks, as package data."""
