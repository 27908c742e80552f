"""Options for XLA."""

WIDEST_VECTORS = {"xla_cpu_prefer_vector_width": 512}
"""XLA stops at 256 bits unless asked. A processor without wider vectors, or a GPU, is unaffected."""
