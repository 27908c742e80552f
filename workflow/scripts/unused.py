from pathlib import Path

from recov.study.store import sweep_unused

log = Path(snakemake.log[0])
words = sweep_unused(log.parent, snakemake.params.in_use, clear=snakemake.params.deletes)
log.write_text(words, encoding="utf-8")
print(words)
