"""Text and search: extraction, passages, ranking and the index."""

import os

# These libraries read the switches on import, and every process of ours imports this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
