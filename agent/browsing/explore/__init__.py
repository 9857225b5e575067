"""Exploring: reading freely, read-only, for a journal entry."""

KIND = "explore"
