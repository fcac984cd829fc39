"""Networks, training and export. The only importer of torch."""
