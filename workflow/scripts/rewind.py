from recov.study.fitting_job import run_fit

run_fit(snakemake, base=snakemake.input.base)
