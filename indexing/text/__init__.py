"""Text processing that files and pages share: words, stems, passages, Markdown and URLs."""
