# Snakemake loads this by itself, and each key here overrides that of any --profile.

# Carry on after a crash with no manual step. recov holds its own lock, which dies with the process.
rerun-incomplete: true
nolock: true

# Settings and sources are in each job's path, so Snakemake's own record of them adds nothing.
rerun-triggers: mtime
scheduler: greedy
