"""The vector index: passages of prose files, embedded in the background and searched by cosine."""
