"""HTML to Markdown: parse a page, cut it into blocks, choose the main ones, write them."""
