"""One module for each service, over one HTTP client that paces, retries and caches."""
