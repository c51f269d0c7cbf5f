"""A loopback stand-in for every source, which answers their query syntaxes over a given corpus."""
