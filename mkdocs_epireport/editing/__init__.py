"""Helping an author to write records that check."""
