# Each job fits one estimator and scores it. Those behind the maps go first, the longest at the front.


rule equivariant:
    """One shift-equivariant network for all cells."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/equivariant/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/equivariant/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/equivariant/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/equivariant/{dataset}-{blocks}-{key}/log.txt",
    priority: 50
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/fit.py"


rule rewind:
    """The cells of one cutoff, by running Lorenz-96 backwards from that network's guess."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        base=study.upstream("base"),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/rewind/{dataset}-kcut{k_cut}-{blocks}-{key}/scores.npz",
        predictor="results/store/rewind/{dataset}-kcut{k_cut}-{blocks}-{key}/predictor.npz",
        record="results/store/rewind/{dataset}-kcut{k_cut}-{blocks}-{key}/record.json",
    log:
        "results/store/rewind/{dataset}-kcut{k_cut}-{blocks}-{key}/log.txt",
    priority: 45
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/rewind.py"


rule mlp:
    """One cell by the paper's estimator."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/mlp/{dataset}-k{k}_kcut{k_cut}-{blocks}-{key}/scores.npz",
        predictor="results/store/mlp/{dataset}-k{k}_kcut{k_cut}-{blocks}-{key}/predictor.npz",
        record="results/store/mlp/{dataset}-k{k}_kcut{k_cut}-{blocks}-{key}/record.json",
    log:
        "results/store/mlp/{dataset}-k{k}_kcut{k_cut}-{blocks}-{key}/log.txt",
    priority: 40
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/mlp.py"


rule dense:
    """One fully connected network for all cells."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/dense/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/dense/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/dense/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/dense/{dataset}-{blocks}-{key}/log.txt",
    priority: 30
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/fit.py"


rule triad:
    """Regression on products of modes, for all cells."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/triad/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/triad/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/triad/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/triad/{dataset}-{blocks}-{key}/log.txt",
    priority: 30
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/fit.py"


rule linear:
    """Affine least squares, for all cells."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/linear/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/linear/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/linear/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/linear/{dataset}-{blocks}-{key}/log.txt",
    priority: 30
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/fit.py"


rule fit:
    """Any registered estimator that has no rule of its own."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/fit/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/fit/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/fit/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/fit/{dataset}-{blocks}-{key}/log.txt",
    priority: 30
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/fit.py"


rule sweep:
    """Another point of a saturation curve."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/sweep/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/sweep/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/sweep/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/sweep/{dataset}-{blocks}-{key}/log.txt",
    priority: 10
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/fit.py"


rule refit:
    """A network with another seed, or on data with half the time step."""
    input:
        blocks=ancient(rules.blocks.output.blocks),
        summary=ancient(rules.blocks.output.summary),
        settings=ancient("results/store/settings/{key}.json"),
    output:
        scores="results/store/refit/{dataset}-{blocks}-{key}/scores.npz",
        predictor="results/store/refit/{dataset}-{blocks}-{key}/predictor.npz",
        record="results/store/refit/{dataset}-{blocks}-{key}/record.json",
    log:
        "results/store/refit/{dataset}-{blocks}-{key}/log.txt",
    priority: 10
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    script:
        "../scripts/fit.py"
