"""Draws jobs with and without planted causes, applies diag's fixes, and counts how often it was right."""
