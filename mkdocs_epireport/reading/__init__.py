"""Reads files into records, links, ledger entries and citations, each with its position."""
