# How far to trust the maps, and the report. See maps.smk for how these rules write their figures.


rule pictures:
    """The figures spectrum and snapshot."""
    input:
        **study.published(
            "pictures",
            maps=rules.map_tables.output.maps,
            spectrum=rules.map_tables.output.spectrum,
            predictors=list(rules.predictors.output.predictors),
            blocks=each("blocks", checked_blocks),
        ),
    output:
        shown=shown("pictures"),
        record="results/store/published/pictures/record.json",
    log:
        "results/store/published/pictures/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=4000,
    script:
        "../scripts/pictures.py"


rule thirds:
    """Whether the data is stationary, with figure1_stationarity."""
    input:
        **study.published(
            "thirds",
            stationarity=each("measured", stationarity),
        ),
    output:
        stationarity="results/tables/stationarity.csv",
        shown=shown("thirds"),
        record="results/store/published/thirds/record.json",
    log:
        "results/store/published/thirds/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/thirds.py"


rule rff_tables:
    """Table 2."""
    input:
        **study.published(
            "rff_tables",
            checks=each("measured", rff_checks),
        ),
    output:
        rff="results/tables/rff.csv",
        rff_settings="results/tables/rff_settings.csv",
        shown=shown("rff_tables"),
        record="results/store/published/rff_tables/record.json",
    log:
        "results/store/published/rff_tables/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/rff_tables.py"


rule saturation:
    """Scores against data, width and steps, with figure2_saturation."""
    input:
        **study.published(
            "saturation",
            scores=each("scores", map_fits),
            sweeps=each("scores", sweeps),
        ),
    output:
        saturation="results/tables/saturation.csv",
        shown=shown("saturation"),
        record="results/store/published/saturation/record.json",
    log:
        "results/store/published/saturation/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/saturation.py"


rule challenger:
    """What a stronger fit removes of each network's error, with the figure challenger."""
    input:
        **study.published(
            "challenger",
            scores=each("scores", map_fits),
            sweeps=each("scores", sweeps),
        ),
    output:
        challenger="results/tables/challenger.csv",
        shown=shown("challenger"),
        record="results/store/published/challenger/record.json",
    log:
        "results/store/published/challenger/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/challenger.py"


rule linear_baseline:
    """Table 5."""
    input:
        **study.published(
            "linear_baseline",
            maps=rules.map_tables.output.maps,
            scores=each("scores", linear_fits),
            predictors=each("predictor", linear_fits),
        ),
    output:
        linear_baseline="results/tables/linear_baseline.csv",
        shown=shown("linear_baseline"),
        record="results/store/published/linear_baseline/record.json",
    log:
        "results/store/published/linear_baseline/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/linear_baseline.py"


rule triads:
    """Which triads carry each mode, with the figure triads."""
    input:
        **study.published(
            "triads",
            maps=rules.map_tables.output.maps,
            attribution=each("measured", attributions),
        ),
    output:
        triads="results/tables/triads.csv",
        triad_degrees="results/tables/triad_degrees.csv",
        shown=shown("triads"),
        record="results/store/published/triads/record.json",
    log:
        "results/store/published/triads/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/triads.py"


rule quartic:
    """A given target against a quartic in the local value, with the figure quartic."""
    input:
        **study.published(
            "quartic",
            maps=rules.map_tables.output.maps,
            blocks=each("blocks", quartic_blocks),
            summaries=each("summary", quartic_blocks),
        ),
    output:
        quartic="results/tables/quartic.csv",
        shown=shown("quartic"),
        record="results/store/published/quartic/record.json",
    log:
        "results/store/published/quartic/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/quartic.py"


rule robustness_table:
    """The effect of the seed and the time step, with the figure robustness."""
    input:
        **study.published(
            "robustness_table",
            scores=each("scores", map_fits),
            refits=each("scores", refits),
        ),
    output:
        robustness="results/tables/robustness.csv",
        shown=shown("robustness_table"),
        record="results/store/published/robustness_table/record.json",
    log:
        "results/store/published/robustness_table/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/robustness_table.py"


rule report:
    """One page with all the findings, and the settings as a config."""
    input:
        **study.published(
            "report",
            published=[getattr(rules, name).output.record for name in MAP_RULES + DIAGNOSTIC_RULES],
            fits=each("record", map_fits),
        ),
    output:
        page=report("results/report.html", category="Study"),
        config=report("results/settings.yaml", category="Study"),
        record="results/store/published/report/record.json",
    log:
        "results/store/published/report/log.txt",
    localrule: True
    conda:
        study.environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/report.py"
