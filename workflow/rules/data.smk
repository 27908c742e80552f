# A job's folder is named by a hash of its settings, inputs and source. The runner finds there which
# script of workflow/scripts to call and with what, so every such rule inherits from this first one.


rule simulate:
    input:
        study.inputs,
    output:
        "results/store/simulate/{job}/record.json",
    log:
        "results/store/simulate/{job}/log.txt",
    priority: 60
    conda:
        study.environment
    threads: study.threads
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
        gpu=study.gpus,
    params:
        python=study.python,
    shell:
        "{params.python} -m recov.study.runner {output:q} 2>&1 | tee {log:q} >&2"


use rule simulate as blocks with:
    output:
        "results/store/blocks/{job}/record.json",
    log:
        "results/store/blocks/{job}/log.txt",


# In place of both, for a config that names the user's own files.
use rule simulate as read_data with:
    output:
        "results/store/read_data/{job}/record.json",
    log:
        "results/store/read_data/{job}/log.txt",
