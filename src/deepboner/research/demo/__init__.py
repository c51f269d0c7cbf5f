"""An invented condition with its invented literature, on which the real engine runs offline."""
