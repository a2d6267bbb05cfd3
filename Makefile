PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test browser benchmarks

demo: .venv/installed-plain
	$(BIN)/alongside demo

test: .venv/installed-dev browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

benchmarks: .venv/installed-sim .venv/installed-peers
	$(BIN)/python benchmarks/planner_speed.py
	$(BIN)/python benchmarks/footprint.py
	$(BIN)/python benchmarks/navigation.py $(ETH_UCY)
	$(BIN)/python benchmarks/datasets.py $(JUELICH)
	$(BIN)/python benchmarks/crowd_speed.py
	$(BIN)/python benchmarks/labeller.py
	$(BIN)/python benchmarks/control_loop.py
	$(BIN)/python benchmarks/bi3_comparison.py

# The report is tested in Chromium: the one on PATH, else Debian's for root, else Playwright's own.
browser: .venv/installed-dev
	@command -v chromium >/dev/null || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; \
	then apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install chromium; fi

.venv/installed-%: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable "$(subst [plain],,.[$*])"
	touch $@
