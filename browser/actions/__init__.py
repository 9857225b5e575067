"""What the agent does in a page. Each action reports what was observed."""
