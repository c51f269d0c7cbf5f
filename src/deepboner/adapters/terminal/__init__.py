"""The `deepboner` command."""
