"""The Journal pane: the list of entries, one entry, and its sources."""
