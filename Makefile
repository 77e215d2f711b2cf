PYTHON ?= python3
VENV ?= .venv
ARGS ?= faults:=actuator
SOURCES := pyproject.toml setup.py CMakeLists.txt \
	$(shell find rover_coordination config msg srv cmake -type f -not -name '*.pyc')

.PHONY: run test lint

run: $(VENV)/installed
	$(VENV)/bin/rovers swarm $(ARGS)

test: $(VENV)/installed
	$(VENV)/bin/pytest -n 2 --dist worksteal

lint: $(VENV)/installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

$(VENV)/installed: $(SOURCES)
	@echo "Installing into $(VENV) and building the ROS messages. This takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	rm -rf build/lib*
	$(VENV)/bin/pip install --quiet ".[dev]"
	touch $@
