"""Finds the ways in which Python and Ruby background workers fail in silence."""
