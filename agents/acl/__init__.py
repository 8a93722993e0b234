"""FIPA ACL: one model of a message, its three encodings, and what the content says."""
