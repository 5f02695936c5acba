"""The definitions and the headings that a citation can name in place of lines."""
