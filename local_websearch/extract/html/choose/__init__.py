"""The third pass: which blocks are the main content."""
