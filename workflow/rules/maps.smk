# Outputs with fixed names. They are quick to make, so they stay on the machine that runs Snakemake.


localrules:
    map_tables,
    map_figures,
    data_figures,
    dynamics,


rule map_tables:
    input:
        study.inputs_of("map_tables"),
    output:
        published("map_tables", tables="maps summary monotonicity onset"),
    log:
        "results/store/published/map_tables/log.txt",
    priority: 100
    conda:
        study.environment
    params:
        python=study.python,
    shell:
        "{params.python} -m recov.study.runner {output:q} 2>&1 | tee {log:q} >&2"


use rule map_tables as map_figures with:
    input:
        study.inputs_of("map_figures"),
    output:
        published(
            "map_figures", tables="paper_comparison", figures="figure3_maps by_cutoff figure4_onset paper_comparison"
        ),
    log:
        "results/store/published/map_figures/log.txt",


# The maps show the attractor's dimension, and the comparison with the paper includes Table 1.
use rule simulate as decorrelation with:
    output:
        "results/store/decorrelation/{job}/record.json",
    log:
        "results/store/decorrelation/{job}/log.txt",
    priority: 20


use rule simulate as lyapunov with:
    output:
        "results/store/lyapunov/{job}/record.json",
    log:
        "results/store/lyapunov/{job}/log.txt",
    priority: 20


use rule map_tables as dynamics with:
    input:
        study.inputs_of("dynamics"),
    output:
        published(
            "dynamics",
            tables="decorrelation decorrelation_slowest lyapunov",
            figures="figure5_autocorrelation lyapunov",
        ),
    log:
        "results/store/published/dynamics/log.txt",


use rule map_tables as data_figures with:
    input:
        study.inputs_of("data_figures"),
    output:
        published("data_figures", tables="modes reading", figures="map onset"),
    log:
        "results/store/published/data_figures/log.txt",
