"""The guided policy: code ranks a few complete actions, and a small model picks one where code is unsure."""
