"""Bytes to Document. No network."""
