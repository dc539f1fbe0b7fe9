"""Readers of Microsoft Office and OpenDocument files."""
