"""Trying each thing that Deepthink depends on, for real, and saying what to do about any that is missing."""
