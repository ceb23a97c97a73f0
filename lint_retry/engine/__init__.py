"""Runs the rules over files: finding them, caching, workers, suppression, baseline and fixes."""
