"""One typed model is the only source of defaults, validation and the config reference."""
