"""What a level is: its tiles, its file, its dynamics and its exact answer."""
