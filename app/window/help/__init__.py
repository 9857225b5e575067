"""The Help pane: the manual."""
