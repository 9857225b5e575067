"""Answering a question as a run: typed answers, depth, programs, checks and strategies."""
