"""One reader, from bytes to Markdown."""
