"""Index queries: candidates by BM25, spelling correction, hybrid ranking and each hit's passage."""
