# EXTRA=cuda12 or EXTRA=cuda13 adds GPU support. ARGS goes to Snakemake or pytest.
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --locked $(if $(EXTRA),--extra $(EXTRA))

.PHONY: run test test-quick
run: $(UV)
	$(RUN) --no-dev snakemake --cores all $(ARGS)

test: $(UV)
	$(RUN) pytest $(ARGS)

test-quick: $(UV)
	$(RUN) pytest -m "not slow" $(ARGS)

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/python -m pip install --quiet uv
