"""The address policy, fetching and search."""
