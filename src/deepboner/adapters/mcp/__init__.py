"""The MCP server, for assistants that call DeepBoner as a tool."""
