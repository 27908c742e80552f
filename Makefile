# EXTRA=cuda12 or EXTRA=cuda13 adds GPU support. ARGS goes to Snakemake or pytest.
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --locked $(if $(EXTRA),--extra $(EXTRA))

# h5py has no wheels for Python 3.15 yet. uv finds or fetches an earlier one.
export UV_PYTHON ?= >=3.11,<3.15

.PHONY: run test
run: $(UV)
	$(RUN) --no-dev snakemake --cores all $(ARGS)

test: $(UV)
	$(RUN) pytest $(ARGS)

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/python -m pip install --quiet uv
