"""Reading one Markdown file into a document."""
