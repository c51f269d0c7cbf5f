"""From a patient's phenotype to genes, diseases and variants."""
