"""Guests that Heat boots on an OpenStack cloud."""
