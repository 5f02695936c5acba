"""Whole pages, made from the templates."""
