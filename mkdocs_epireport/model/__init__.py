"""Typed data, and the word lists and path rules that define it."""
