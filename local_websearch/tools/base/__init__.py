"""What the tools share: the catalogue, the registry that runs them, the request base and the schemas."""
