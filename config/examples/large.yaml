# Lorenz-96 on longer rings. Every site is a sample, so a longer ring needs fewer snapshots, and fewer in a step.
forcings: [8]
estimators: [equivariant, linear]
diagnostics: {saturation: []}
cases:
  N40: {}
  N160:
    simulation: {sites: 160, snapshots: 256_000}
    blocks: {fitting: 232_000, validation: 4000, test: 16_000}
    equivariant: {batch_size: 16}
    diagnostics: {decorrelation: {duration: 10_000}, lyapunov: {duration: 200}}
  N400:
    simulation: {sites: 400, snapshots: 102_400}
    blocks: {fitting: 92_000, validation: 1600, test: 6400}
    equivariant: {batch_size: 12}
    diagnostics: {decorrelation: {duration: 5000}, lyapunov: {duration: 50}}
