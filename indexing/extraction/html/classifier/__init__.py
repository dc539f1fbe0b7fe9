"""The boilerplate classifier. `python -m training` rebuilds its model."""
