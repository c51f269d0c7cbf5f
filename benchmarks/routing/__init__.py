"""Whether thread messages reach the right action, with no model."""
