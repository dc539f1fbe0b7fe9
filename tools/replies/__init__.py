"""Replies: rendering results as text, paging, outlines and best passages."""
