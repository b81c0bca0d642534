"""What every layer shares: errors, text, files and compilation."""
