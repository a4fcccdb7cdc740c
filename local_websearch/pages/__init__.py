"""Loading one page or many: the cache, the choice of route, then the reader."""
