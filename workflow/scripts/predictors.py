from pathlib import Path

from recov.pipeline.fitting import best_predictor
from recov.storage import predictors
from recov.storage.intermediates import load_fit
from recov.study.job import running

with running(snakemake):
    fits = [load_fit(Path(path)) for path in snakemake.input.scores]
    for output in map(Path, snakemake.output.predictors):
        own = [index for index, fit in enumerate(fits) if fit.dataset == output.stem]
        files = [Path(snakemake.input.predictors[index]) for index in own]
        predictors.save(output, best_predictor([fits[index] for index in own], files, predictors.load))
