"""Finished tasks that are saved and run again with no model."""
