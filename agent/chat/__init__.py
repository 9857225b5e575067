"""Saved conversations, each reply in which is a run."""

KIND = "turn"
