"""Tasks: doing something for the user, with their approval, and saying honestly how it went."""
