"""Search and fetch services, one file each, and the chain that tries them in turn."""
