"""The browser at work, as explorations and tasks both show it."""
