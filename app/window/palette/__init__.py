"""The palette, which finds any command, setting or entry."""
