"""The roles of a session, each in a built-in form and a model form."""
