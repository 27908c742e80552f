import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "src")))  # a checkout runs the source beside this file

from recov.study.snakefile import Study, published


configfile: str(Path(workflow.basedir, "config", "config.yaml"))


study = Study(workflow, config)


rule all:
    """The maps, every diagnostic and the report."""
    default_target: True
    input:
        study.target("all"),


rule maps:
    """Only the maps and what is derived from them."""
    input:
        study.target("maps"),


rule robustness:
    """The spread over training seeds, and the effect of halving the time step."""
    input:
        study.target("robustness"),


include: "workflow/rules/data.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/maps.smk"
include: "workflow/rules/diagnostics.smk"
include: "workflow/rules/store.smk"


onstart:
    study.start()


onsuccess:
    study.finish()
