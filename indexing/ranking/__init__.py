"""Passage ranking within one document, by BM25 and by vectors."""
