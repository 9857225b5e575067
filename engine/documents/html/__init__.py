"""HTML to Markdown: finding the content, and writing it out."""
