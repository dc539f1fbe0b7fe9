"""The network: the address guard, the HTTP client and company proxies."""
