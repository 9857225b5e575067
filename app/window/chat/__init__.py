"""The Chat pane: saved conversations, and replies as they are made."""
