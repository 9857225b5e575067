"""The Settings pane and the first-launch screen, which share the model chooser."""
