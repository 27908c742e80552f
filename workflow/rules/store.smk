rule unused:
    """List the intermediates that the current config does not use."""
    log:
        "results/store/unused.log",
    localrule: True
    conda:
        study.environment
    params:
        python=study.python,
    shell:
        "{params.python} -m recov.study.unused list 2>&1 | tee {log:q}"


rule clear_unused:
    """Delete them."""
    log:
        "results/store/clear_unused.log",
    localrule: True
    conda:
        study.environment
    params:
        python=study.python,
    shell:
        "{params.python} -m recov.study.unused clear 2>&1 | tee {log:q}"
