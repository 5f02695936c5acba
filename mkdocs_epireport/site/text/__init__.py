"""The text of records as HTML."""
