"""Waits that something encloses, and what can still interrupt them."""
