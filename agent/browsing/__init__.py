"""The agent in the browser: one loop, two policies, and the exploration that they serve."""
