"""Loopback servers that stand in for the chat platforms, the sources and the models."""
