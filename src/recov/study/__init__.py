"""The Snakemake door onto the pipeline: where each result lives, what a job asks for, and how it is run."""
