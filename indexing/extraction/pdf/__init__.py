"""PDF text extraction: read each page, put its lines in reading order, mend its words."""
