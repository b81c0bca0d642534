"""The commands, and their text, CSV and picture output."""
