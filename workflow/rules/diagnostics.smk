# How far to trust the maps.


localrules:
    thirds,
    rff_tables,
    saturation,
    challenger,
    linear_baseline,
    triads,
    quartic,
    robustness_table,
    report,


use rule simulate as stationarity with:
    output:
        "results/store/stationarity/{job}/record.json",
    log:
        "results/store/stationarity/{job}/log.txt",
    priority: 0


use rule simulate as rff with:
    output:
        "results/store/rff/{job}/record.json",
    log:
        "results/store/rff/{job}/log.txt",
    priority: 0


use rule simulate as attribution with:
    output:
        "results/store/attribution/{job}/record.json",
    log:
        "results/store/attribution/{job}/log.txt",
    priority: 0


use rule map_tables as thirds with:
    input:
        study.inputs_of("thirds"),
    output:
        published("thirds", tables="stationarity", figures="figure1_stationarity"),
    log:
        "results/store/published/thirds/log.txt",
    priority: 0


use rule map_tables as rff_tables with:
    input:
        study.inputs_of("rff_tables"),
    output:
        published("rff_tables", tables="rff rff_settings"),
    log:
        "results/store/published/rff_tables/log.txt",
    priority: 0


use rule map_tables as saturation with:
    input:
        study.inputs_of("saturation"),
    output:
        published("saturation", tables="saturation", figures="figure2_saturation"),
    log:
        "results/store/published/saturation/log.txt",
    priority: 0


use rule map_tables as challenger with:
    input:
        study.inputs_of("challenger"),
    output:
        published("challenger", tables="challenger", figures="challenger"),
    log:
        "results/store/published/challenger/log.txt",
    priority: 0


use rule map_tables as linear_baseline with:
    input:
        study.inputs_of("linear_baseline"),
    output:
        published("linear_baseline", tables="linear_baseline"),
    log:
        "results/store/published/linear_baseline/log.txt",
    priority: 0


use rule map_tables as triads with:
    input:
        study.inputs_of("triads"),
    output:
        published("triads", tables="triads triad_degrees", figures="triads"),
    log:
        "results/store/published/triads/log.txt",
    priority: 0


use rule map_tables as quartic with:
    input:
        study.inputs_of("quartic"),
    output:
        published("quartic", tables="quartic", figures="quartic"),
    log:
        "results/store/published/quartic/log.txt",
    priority: 0


use rule map_tables as robustness_table with:
    input:
        study.inputs_of("robustness_table"),
    output:
        published("robustness_table", tables="robustness", figures="robustness"),
    log:
        "results/store/published/robustness_table/log.txt",
    priority: 0


use rule map_tables as report with:
    input:
        study.inputs_of("report"),
    output:
        published("report", others="report.html settings.yaml"),
    log:
        "results/store/published/report/log.txt",
    priority: 0
