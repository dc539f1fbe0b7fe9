"""The `web_browse` tool, and the Chromium that `fetch` also borrows."""
