"""The Heat templates, as package data."""
