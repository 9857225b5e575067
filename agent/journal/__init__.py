"""The journal: Markdown files that stand alone, and an index of them that can be rebuilt."""
