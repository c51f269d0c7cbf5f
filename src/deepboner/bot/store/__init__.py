"""The database, which is the truth about every session, message and reply."""
