PYTHON ?= python3
BIN := .venv/bin
PACKAGES := agents cli config crawl errors formats kif news ontology page service store wrapper

# SPADE declares Python <=3.14, which shuts out 3.14.1, where it works.
PAST_SPADE := import sys; print("--ignore-requires-python" * (sys.version_info[:3] > (3, 14, 0)))

# The newest releases of these have no wheel for an Intel Mac, where pip is left to find older ones.
NO_INTEL_MAC := bcrypt|chompjs|cryptography|pyOpenSSL
ELSEWHERE := sys_platform != "darwin" or platform_machine != "x86_64"

# The tests start `uwm` hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "UWM needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --prefer-binary \
		$$($(BIN)/python -c '$(PAST_SPADE)') -c constraints.txt -e '.[browser,dev,postgres]'
	touch $@

demo: install
	@$(BIN)/uwm demo

# Most tests wait on servers rather than compute, so there are more of them at once than cores.
# Left to reorder them, xdist runs files with few tests last, and those are the long ones.
test: install
	$(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder $(TESTS)

# mypy cannot follow the mapping of the folders into `uwm`, so it reads them through a link.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/types && ln -sfn ../.. .venv/types/uwm
	MYPYPATH=.venv/types $(BIN)/mypy $(PACKAGES:%=-p uwm.%)
	$(BIN)/lint-imports

# Pin what .venv holds now, but for soupsieve, whose newest releases shut out Python 3.11.0 to 3.11.4.
constraints:
	$(BIN)/pip freeze --exclude-editable --exclude soupsieve | sed -E 's/^($(NO_INTEL_MAC))==.*/& ; $(ELSEWHERE)/' > constraints.txt
