"""Encodings of keys, and the files that the command line reads and writes."""
