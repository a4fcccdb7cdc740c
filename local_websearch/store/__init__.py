"""What is kept on disk: artifacts, the cache, and what processes tell each other. No network."""
