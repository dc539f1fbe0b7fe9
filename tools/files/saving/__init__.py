"""Safe saving for `edit_file` and `file_write`: locks, earlier versions, encodings and atomic writes."""
