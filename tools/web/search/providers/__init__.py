"""One module for each search provider in `provider_table`."""
