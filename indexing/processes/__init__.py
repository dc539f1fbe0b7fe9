"""Child processes: the worker pool for risky parsers, and low-priority background jobs."""
