"""One file a program, over the one runner that starts processes."""
