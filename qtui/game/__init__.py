"""Editing, racing, pacing and rewinding, with no user interface."""
