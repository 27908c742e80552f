from recov.study.fitting_job import run_fit

run_fit(snakemake, [(int(snakemake.wildcards.k), int(snakemake.wildcards.k_cut))])
