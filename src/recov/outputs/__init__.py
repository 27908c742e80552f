"""Tables and figures, one topic to a module. Every table starts with the columns `dataset` and `F`."""
