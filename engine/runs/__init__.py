"""Every job is a run: an id, a budget, a stop switch and one stream of events."""
