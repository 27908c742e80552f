# Outputs with fixed names. They are quick to make, so they stay on the machine that runs Snakemake.
# A rule draws the figures that its docstring names into results/figures/, unless they would be empty.


rule map_tables:
    """The maps, and the tables that follow from them."""
    input:
        **study.published(
            "map_tables",
            summaries=each("summary", blocks),
            scores=each("scores", map_fits),
        ),
    output:
        maps="results/maps.csv",
        labelled="results/maps.nc",
        summary="results/tables/summary.csv",
        monotonicity="results/tables/monotonicity.csv",
        onset="results/tables/onset.csv",
        spectrum="results/tables/spectrum.csv",
        modes="results/tables/modes.csv",
        reading="results/tables/reading.csv",
        shown=shown("map_tables"),
        record="results/store/published/map_tables/record.json",
    log:
        "results/store/published/map_tables/log.txt",
    priority: 100
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/map_tables.py"


rule predictors:
    """For each dataset, the best estimator of every cell."""
    input:
        **study.published(
            "predictors",
            scores=each("scores", map_fits),
            predictors=each("predictor", map_fits),
        ),
    output:
        predictors=[f"results/predictors/{dataset.label}.npz" for dataset in study.datasets],
        record="results/store/published/predictors/record.json",
    log:
        "results/store/published/predictors/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/predictors.py"


rule dynamics:
    """Decorrelation times and any Lyapunov spectra, with figure5_autocorrelation and lyapunov."""
    input:
        **study.published(
            "dynamics",
            decorrelation=each("measured", decorrelation),
            lyapunov=each("measured", lyapunov),
        ),
    output:
        decorrelation="results/tables/decorrelation.csv",
        decorrelation_slowest="results/tables/decorrelation_slowest.csv",
        lyapunov="results/tables/lyapunov.csv" if study.simulated else [],
        shown=shown("dynamics"),
        record="results/store/published/dynamics/record.json",
    log:
        "results/store/published/dynamics/log.txt",
    priority: 100
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/dynamics.py"


rule map_figures:
    """For systems: figure3_maps, figure4_onset, by_cutoff and paper_comparison."""
    input:
        **study.published(
            "map_figures",
            maps=rules.map_tables.output.maps,
            summary=rules.map_tables.output.summary,
            monotonicity=rules.map_tables.output.monotonicity,
            onset=rules.map_tables.output.onset,
            modes=rules.map_tables.output.modes,
            decorrelation=rules.dynamics.output.decorrelation,
            lyapunov=rules.dynamics.output.lyapunov,
        ),
    output:
        paper_comparison="results/tables/paper_comparison.csv",
        figure=multiext("results/figures/figure3_maps", ".png", ".pdf"),
        shown=shown("map_figures"),
        record="results/store/published/map_figures/record.json",
    log:
        "results/store/published/map_figures/log.txt",
    priority: 100
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/map_figures.py"


rule data_figures:
    """For files: map, onset and by_cutoff."""
    input:
        **study.published(
            "data_figures",
            maps=rules.map_tables.output.maps,
            onset=rules.map_tables.output.onset,
            modes=rules.map_tables.output.modes,
        ),
    output:
        figure=multiext("results/figures/map", ".png", ".pdf"),
        shown=shown("data_figures"),
        record="results/store/published/data_figures/record.json",
    log:
        "results/store/published/data_figures/log.txt",
    priority: 100
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/data_figures.py"
