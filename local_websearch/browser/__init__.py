"""Running the scripts of a page in a browser whose every request goes through the guard and curl."""
