# The Kuramoto–Sivashinsky equation on a small domain, where the attractor has few dimensions, and a large one.
system: kuramoto_sivashinsky
cases:
  L22:
    parameters: {length: 22}
  L100:
    parameters: {length: 100}
    simulation: {snapshots: 64_000}
    equivariant: {batch_size: 16}
    diagnostics: {saturation: []}
