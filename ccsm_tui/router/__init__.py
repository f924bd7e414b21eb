"""Messaging between agents: who they are, their channels, the MCP server, and joining agents outside ccsm."""
