# Nothing else deletes an intermediate.


rule unused:
    """List the intermediates that the current config does not use."""
    log:
        "results/store/unused.log",
    localrule: True
    conda:
        study.environment
    params:
        in_use=study.in_use,
        deletes=False,
    script:
        "../scripts/unused.py"


rule clear_unused:
    """Delete them."""
    log:
        "results/store/clear_unused.log",
    localrule: True
    conda:
        study.environment
    params:
        in_use=study.in_use,
        deletes=True,
    script:
        "../scripts/unused.py"
