"""Answers to follow-up questions, from the evidence that a session holds."""
