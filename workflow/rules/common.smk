# Which jobs each table and figure gathers. src/recov/pipeline/design.py says which fits a dataset gets.

MAP_RULES = ["map_tables", "predictors", *(["dynamics", "map_figures"] if study.simulated else ["data_figures"])]
DIAGNOSTIC_RULES = ["pictures", "dynamics", "thirds", "rff_tables", "saturation", "challenger"]
for name, applies in {
    "linear_baseline": lambda dataset: dataset.fits("linear"),
    "triads": lambda dataset: dataset.fits("triad"),
    "quartic": lambda dataset: dataset.has_quartic,
}.items():
    if any(map(applies, study.datasets)):
        DIAGNOSTIC_RULES.append(name)


def outputs_of(*names):
    return [path for name in dict.fromkeys(names) for path in getattr(rules, name).output]


def shown(rule):
    """Copies of a rule's tables and figures, for `snakemake --report`."""
    folder = directory(f"results/store/published/{rule}/shown")
    return report(folder, patterns=["{kind}/{name}.{suffix}"], category="{kind}", labels={"name": "{name}"})


def each(output, jobs_of):
    """An input function: one output of all the jobs that `jobs_of` gives for each dataset."""
    return lambda wildcards: [getattr(job, output) for dataset in study.datasets for job in jobs_of(dataset)]


def blocks(dataset):
    return [study.name.blocks(dataset)]


def checked_blocks(dataset):
    return blocks(dataset) if dataset.is_checked else []


def quartic_blocks(dataset):
    return blocks(dataset) if dataset.has_quartic else []


def map_fits(dataset):
    return [study.name.fit(dataset, fit) for fit in dataset.fits()]


def linear_fits(dataset):
    return [study.name.fit(dataset, fit) for fit in dataset.fits("linear") if dataset.is_checked]


def sweeps(dataset):
    return [study.name.fit(*point) for point in dataset.sweeps()]


def refits(dataset):
    return [study.name.fit(*variant) for variant in dataset.refits()]


def rff_checks(dataset):
    return [study.name.rff(dataset, *check) for check in dataset.rff_checks()]


def attributions(dataset):
    return [study.name.attribution(dataset, fit) for fit in dataset.fits("triad") if dataset.is_checked]


def stationarity(dataset):
    return [study.name.stationarity(dataset)] if dataset.is_checked else []


def decorrelation(dataset):
    return [study.name.dynamics(dataset, "decorrelation")] if dataset.is_checked else []


def lyapunov(dataset):
    return [study.name.dynamics(dataset, "lyapunov")] if study.simulated else []


def users_files(wildcards):
    """Their content is in the key, so their age says nothing."""
    reading = study.frozen(wildcards)["reading"]
    return [ancient(os.path.abspath(path)) for path in reading["files"] + reading["given"]]
