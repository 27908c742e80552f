"""What recov keeps on disk. Every file carries a format version and appears whole or not at all."""
