# A system or the user's files become snapshots. Every rule after that serves both.


rule simulate:
    """Integrate a system."""
    input:
        settings=ancient("results/store/settings/{key}.json"),
    output:
        snapshots=directory("results/store/simulate/{dataset}-{key}/trajectory.zarr"),
        record="results/store/simulate/{dataset}-{key}/record.json",
    log:
        "results/store/simulate/{dataset}-{key}/log.txt",
    priority: 60
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/simulate.py"


rule read_data:
    """Read and check the user's files."""
    input:
        files=users_files,
        settings=ancient("results/store/settings/{key}.json"),
    output:
        snapshots="results/store/read_data/{dataset}-{key}/snapshots.npz",
        record="results/store/read_data/{dataset}-{key}/record.json",
    log:
        "results/store/read_data/{dataset}-{key}/log.txt",
    priority: 60
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/read_data.py"


rule blocks:
    """Summarise the snapshots, and cut their fitting, validation and test blocks."""
    input:
        snapshots=study.upstream("snapshots"),
        settings=ancient("results/store/settings/{blocks}.json"),
    output:
        blocks="results/store/blocks/{dataset}-{blocks}/blocks.npz",
        summary="results/store/blocks/{dataset}-{blocks}/summary.npz",
        record="results/store/blocks/{dataset}-{blocks}/record.json",
    log:
        "results/store/blocks/{dataset}-{blocks}/log.txt",
    priority: 60
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    script:
        "../scripts/blocks.py"


checkpoint summarised:
    """Where the sizes follow the data, the cells that get a job each are known only from its summary."""
    input:
        summary=ancient(rules.blocks.output.summary),
    output:
        flag=touch("results/store/blocks/{dataset}-{blocks}/summarised"),
    localrule: True
