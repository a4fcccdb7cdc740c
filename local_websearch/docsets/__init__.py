"""Crawling a site or a folder, and keeping and searching it."""
