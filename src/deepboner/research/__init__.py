"""A question in; events and a report out. Knows nothing of chat or sessions."""
