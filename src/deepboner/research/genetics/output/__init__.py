"""A case as people and programs receive it."""
