"""The Qt window: a shell, one folder a pane, and the widgets that they share."""
