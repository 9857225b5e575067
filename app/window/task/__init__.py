"""“Do this for me”: asking for a task, watching it, and its result."""
