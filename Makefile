# `make` studies the demo games and renders the site. `make help` lists the other targets.

GAMES = demo
OUT = out/$(notdir $(basename $(patsubst %/,%,$(firstword $(GAMES)))))
OPTIONS =
PYTHON = python3

BIN = .venv/bin
ENV = .venv/installed
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt
# pip would compile on one core, and the packages' own tests too. Like pip, pass over what is not Python.
COMPILE = $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib || true
ONE_THREAD = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1
PYTEST = $(ONE_THREAD) $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8 --dist loadfile
export PATH := $(CURDIR)/$(BIN):$(PATH)

ifeq ($(filter test-python,$(MAKECMDGOALS)),) # the parts of `make test` alone may overlap
.NOTPARALLEL:
endif
.PHONY: all study site lab export test lint test-notebooks test-python test-long refresh refresh-named
.PHONY: refresh-front bench-accuracy bench-ratings bench-speed bench-parts quarto help

all: study site ## study GAMES (demo, kaggle2010 or files) into out/, then render the project's site

study: quarto ## only the study; OPTIONS="--variant elo" goes to `chessrank study`
	$(BIN)/chessrank study $(GAMES) --out "$(OUT)" $(OPTIONS)

site: quarto ## render the notebooks under nbs/ as they are stored, into _site/
	@echo "Rendering the project's site: the stored study of real games, the manual and the API."
	@$(BIN)/python -c "from chessrank.batch.website import project_site; print('Site:', project_site('_site').as_uri())"

lab: $(ENV) ## open the notebooks in JupyterLab
	$(BIN)/jupyter lab

export: $(ENV) ## after editing notebooks: format and clean them, and export the package
	$(BIN)/ruff format --quiet
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-export

# Each part leaves a core idle at times, so they run side by side.
test: $(ENV) ## ruff, mypy and pytest
	@$(BIN)/python -m compileall -q chessrank
	@$(MAKE) --no-print-directory --jobs 2 test-python lint

lint: $(ENV) ## ruff and mypy
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/ruff check --isolated --select F821 chessrank
	$(BIN)/mypy

test-notebooks: $(ENV) ## the examples in the notebooks, but for the study's
	$(ONE_THREAD) $(BIN)/nbdev-test --skip-folder-re '^(study|[_.].*)$$'

test-python: $(ENV) ## pytest, which also checks the export
	$(PYTEST) -m "not long"

test-long: .venv/peers test-notebooks ## the notebooks, whole data sets, simulated seasons, peers, pages and the study; CI runs these too
	$(PYTEST) -m long

refresh: $(ENV) ## run the full Kaggle study, and store its outputs in nbs/study/
	$(BIN)/chessrank study kaggle2010 --out out/kaggle2010 --no-site
	$(BIN)/python -c "from chessrank.batch.notebooks import refresh_chapters; refresh_chapters('out/kaggle2010')"
	@$(MAKE) refresh-front
	@if [ -d "$$CHESSRANK_DATA/kingbase" ]; then $(MAKE) refresh-named; \
	  else echo "Chapter 13 is left as it was: it needs CHESSRANK_DATA/kingbase."; fi

refresh-named: $(ENV) ## run chapter 13 on KingBase, and store its outputs; needs CHESSRANK_DATA
	$(BIN)/chessrank study "$${CHESSRANK_DATA:?must name the folder that holds kingbase}/kingbase" \
	  --players "$$CHESSRANK_DATA/kingbase/players.csv.gz" --chapter 13 --out out/kingbase --no-site
	$(BIN)/python -c "from chessrank.batch.notebooks import refresh_named_chapter; refresh_named_chapter('out/kingbase')"
	@$(MAKE) refresh-front

refresh-front: $(ENV) ## store the chapters' findings in the front page, and the README's picture; the refreshes above do this
	$(BIN)/jupyter execute --inplace nbs/index.ipynb
	$(BIN)/nbdev-clean --fname nbs/index.ipynb
	$(BIN)/python -c "from chessrank.batch.front_page import save_opening_picture; save_opening_picture('nbs/network.png')"

bench-accuracy: .venv/peers ## forecasts beside the peers; needs CHESSRANK_DATA
	$(BIN)/python benchmarks/accuracy.py $(OPTIONS)

bench-ratings: $(ENV) ## how fair the list is, its intervals, and what each forecast term earns; needs CHESSRANK_DATA
	$(BIN)/python benchmarks/fair_ratings.py
	$(BIN)/python benchmarks/interval_coverage.py
	$(BIN)/python benchmarks/engine_tests.py
	$(BIN)/python benchmarks/list_margins.py
	$(BIN)/python benchmarks/published_lists.py
	$(BIN)/python benchmarks/speeds.py
	$(BIN)/python benchmarks/contexts.py
	$(BIN)/python benchmarks/background.py
	$(BIN)/python benchmarks/ablation.py

bench-speed: .venv/peers ## times beside the peers; needs CHESSRANK_DATA
	$(BIN)/python benchmarks/speed.py $(OPTIONS)

bench-parts: $(ENV) ## times of the PGN reader, the network features and the GNN's step
	$(BIN)/python benchmarks/pgn_speed.py
	$(BIN)/python benchmarks/feature_speed.py kaggle2010
	$(BIN)/python benchmarks/gnn_speed.py kaggle2010

help: ## this list
	@sed -n 's/^\([a-z-]*\):.* ## /\1|/p' Makefile | awk -F'|' '{ printf "make %-15s %s\n", $$1, $$2 }'

$(ENV): pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'chessrank needs Python 3.11 or later: make PYTHON=...')"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[dev]'
	@$(COMPILE)
	@touch $@

.venv/peers: $(ENV)
	$(INSTALL) --editable '.[benchmarks]'
	@$(COMPILE)
	@touch $@

# The Quarto on the path, else conda-forge's, else PyPI's. conda-forge's needs its activation scripts.
quarto: $(ENV)
	@quarto --version >/dev/null 2>&1 || { \
	  echo "Installing Quarto"; \
	  conda=$$(command -v micromamba || command -v conda) && \
	  "$$conda" create --quiet --yes --prefix "$(CURDIR)/.venv/quarto" --override-channels --channel conda-forge quarto >/dev/null && \
	  printf '%s\n' '#!/bin/sh' 'export CONDA_PREFIX="$$(cd "$$(dirname "$$0")/../quarto" && pwd)"' \
	    'for script in "$$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$$script"; done' \
	    'PATH="$$CONDA_PREFIX/bin:$$PATH" exec "$$CONDA_PREFIX/bin/quarto" "$$@"' > $(BIN)/quarto && \
	  chmod +x $(BIN)/quarto || $(INSTALL) quarto-cli; }
