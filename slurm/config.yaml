# snakemake --profile slurm. Your account and partitions go in a site profile stacked on this one:
# see docs/clusters.md.
executor: slurm
jobs: 100
latency-wait: 60

# Each retry resumes from the job's checkpoint, and is granted more memory and time.
retries: 2
keep-going: true

# Without an accounting database sacct fails, and Snakemake would wait for finished jobs for ever.
__use_yte__: true
__definitions__:
  - from subprocess import getstatusoutput
slurm-status-command: ?"squeue" if getstatusoutput("sacct --noheader --starttime now")[0] else "sacct"
