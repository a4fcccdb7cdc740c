"""A file for each way of getting a body. Each has `fetch(spec, downloader) -> Fetched`."""
