"""Results in words: the report page and the closing summary."""
