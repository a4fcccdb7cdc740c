"""Fronts for agent hosts: the MCP server, the stream channel, the Pi extension and the skill."""
