"""Front ends: the window and the command line."""
