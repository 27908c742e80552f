# The measurements behind the diagnostics.


rule decorrelation:
    """Every mode's autocorrelation: from a system's equations, or from the snapshots of files."""
    input:
        snapshots=study.upstream("snapshots"),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        measured="results/store/decorrelation/{dataset}-{key}/measured.npz",
        record="results/store/decorrelation/{dataset}-{key}/record.json",
    log:
        "results/store/decorrelation/{dataset}-{key}/log.txt",
    priority: 20
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/decorrelation.py"


rule lyapunov:
    """A system's Lyapunov spectrum."""
    input:
        settings=ancient("results/store/settings/{key}.json"),
    output:
        measured="results/store/lyapunov/{dataset}-{key}/measured.npz",
        record="results/store/lyapunov/{dataset}-{key}/record.json",
    log:
        "results/store/lyapunov/{dataset}-{key}/log.txt",
    priority: 20
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/lyapunov.py"


rule stationarity:
    """The spectrum and the density in each third of the runs."""
    input:
        snapshots=study.upstream("snapshots"),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        measured="results/store/stationarity/{dataset}-{key}/measured.npz",
        record="results/store/stationarity/{dataset}-{key}/record.json",
    log:
        "results/store/stationarity/{dataset}-{key}/log.txt",
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/stationarity.py"


rule rff:
    """Probe one fit's residuals with random Fourier features."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        scores=study.upstream("scores"),
        predictor=study.upstream("predictor"),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        measured="results/store/rff/{dataset}-{blocks}-{key}/measured.npz",
        record="results/store/rff/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/rff/{dataset}-{blocks}-{key}/log.txt",
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/rff.py"


rule attribution:
    """Each triad's share of a mode."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        predictor=study.upstream("predictor"),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        measured="results/store/attribution/{dataset}-{blocks}-{key}/measured.npz",
        record="results/store/attribution/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/attribution/{dataset}-{blocks}-{key}/log.txt",
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/attribution.py"
