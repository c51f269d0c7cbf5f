"""What a model may do for a case. Importing these imports pydantic-ai."""
