"""Judges compare two sides of a statement. They know nothing of claims or controls."""
