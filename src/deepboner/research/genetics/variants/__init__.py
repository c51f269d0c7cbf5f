"""From an annotated VCF to the few variants that could explain a patient."""
