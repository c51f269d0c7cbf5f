"""How `deepboner serve` holds up, measured on real processes against the loopback stand-ins."""
