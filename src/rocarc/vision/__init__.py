"""Networks, their training, and features from them. The only importer of torch."""
