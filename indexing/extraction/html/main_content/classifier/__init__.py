"""Our learned judge of which blocks are main content. `python -m training` rebuilds its model."""
