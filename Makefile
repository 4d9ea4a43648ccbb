BIN := .venv/bin

.PHONY: play test lint

play: .venv/.play  ## Deal a hand
	@$(BIN)/holecard

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest -n auto

lint: .venv/.dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports

.venv/.play: pyproject.toml
	@sh scripts/venv.sh .
	@touch $@

.venv/.dev: pyproject.toml
	@sh scripts/venv.sh '.[dev]'
	@touch $@ .venv/.play
