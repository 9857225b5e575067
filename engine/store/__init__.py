"""The SQLite database that owns events and evidence."""
