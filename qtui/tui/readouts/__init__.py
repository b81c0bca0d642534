"""The words and numbers around the grid, as lines of styled text."""
