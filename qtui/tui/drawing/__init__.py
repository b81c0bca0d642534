"""Turning numbers into coloured characters, with numpy and no widgets."""
