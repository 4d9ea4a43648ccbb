BIN := .venv/bin

.PHONY: play test lint lowest wheels manual picture

play: .venv/.play  ## Deal a hand
	@$(BIN)/holecard

# Tests start hundreds of processes. Were Python set never to keep what it compiles, each of them
# would compile all that it imports.
test lowest: export PYTHONDONTWRITEBYTECODE =

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports

# Between them, these use every dependency.
SMOKE ?= tests/common/test_files.py tests/common/typed/test_numerals.py tests/protocol/test_wire.py \
	tests/releases tests/server/names/test_lookalikes.py tests/server/operator/test_operator.py \
	tests/server/club/test_schedule.py tests/server/net/test_proxy.py \
	tests/e2e/test_server_process.py tests/e2e/ssh/test_process.py

lowest: .venv/.dev  ## Run a smoke test on the lowest versions that we declare. SMOKE=tests runs all
	sh scripts/lowest.sh -n auto --dist worksteal $(SMOKE)

wheels: .venv/.dev  ## Check that no dependency needs a compiler, on any Python or system
	$(BIN)/python scripts/wheels.py

manual: .venv/.play  ## Write the manual's tables of options again
	$(BIN)/python scripts/manual.py

picture: .venv/.dev  ## Draw the README's picture from the real console
	$(BIN)/python -m scripts.picture docs/table.svg

# Benchmarks, outside CI. See docs/internals/performance.md.
.PHONY: bench bench-bots bench-coach bench-hands bench-instructions bench-listing bench-lounge bench-simulate bench-ssh

bench: .venv/.play bench/node_modules  ## Compare with Colyseus. Try BENCH=--help
	$(BIN)/python bench/compare.py $(BENCH)

bench-bots: .venv/.play  ## Try betting tricks against the house bots, 2,000 tournaments each
	$(BIN)/python -m bench.house_bots $(BENCH)

bench-coach: .venv/.play  ## Time reviews, the first hand, and keys while the coach works
	$(BIN)/python -m bench.coach $(BENCH)

bench-hands: .venv/.play  ## Find a player's rounds among a million
	$(BIN)/python -m bench.hand_log $(BENCH)

bench-instructions: .venv/.play  ## Count the instructions of a move, with valgrind
	$(BIN)/python bench/instructions.py $(BENCH)

bench-listing: .venv/.play  ## Time players while others list 5,000 tables
	$(BIN)/python bench/listing.py $(BENCH)

bench-lounge: .venv/.play  ## Time players while 5,000 people are in the lobby and 50 talk
	$(BIN)/python bench/lounge.py $(BENCH)

bench-simulate: .venv/.play bench/node_modules  ## Compare `holecard simulate` with two other simulators
	$(BIN)/python bench/simulate.py $(BENCH)

bench-ssh: .venv/.play  ## Time 100 visitors who play over ssh
	$(BIN)/python bench/ssh.py $(BENCH)

# Long runs, outside CI. See docs/internals/testing.md.
SOAKS := soak-kills soak-churn soak-return soak-cluster soak-tournament-load \
	soak-cluster-tournament soak-sim soak-tournaments
LOAD := $(BIN)/holecard-loadtest run
FIRST ?= 0
SEEDS ?= 10000
.PHONY: soak $(SOAKS)

soak: $(SOAKS)  ## Every long run

soak-kills: .venv/.play  ## Kill the server 100 times under 100 tables
	$(LOAD) --tables 100 --rate 1000 --duration 60 --preset vegas \
		--faults kill=100,drop=20,slow=3,garbage=10

soak-churn: .venv/.play  ## Open and close tables for ten minutes, and look for growth
	$(LOAD) --tables 100 --rate 1000 --duration 600 --churn 10 --max-growth-percent 5

soak-return: .venv/.play  ## Time 18,000 clients coming back after a kill
	$(LOAD) --tables 3000 --think 3 --duration 120 --faults kill=1

soak-cluster: .venv/.dev  ## Kill and freeze three nodes, and restart their database
	$(BIN)/python -m tests.cluster.soak

soak-tournament-load: .venv/.play  ## Kill the server under a tournament of 216, then play one of 1,296
	$(LOAD) --tournament 216 --faults kill=20
	$(LOAD) --tournament 1296

soak-cluster-tournament: .venv/.dev  ## Kill and freeze three nodes under a tournament of 216
	$(BIN)/python -m tests.cluster.soak tournament

soak-sim: .venv/.dev  ## Run the seeded simulation
	$(BIN)/python -m tests.sim.simulation $(FIRST) $(SEEDS)

soak-tournaments: .venv/.dev  ## Run the seeded simulation of whole tournaments
	$(BIN)/python -m tests.sim.tournaments $(FIRST) 2000

# What the targets above need

bench/node_modules: bench/package.json
	@command -v npm >/dev/null || { echo "make bench needs Node 20 or newer, with npm." >&2; exit 1; }
	cd bench && npm install --no-package-lock --no-audit --no-fund
	@touch $@

.venv/.play: pyproject.toml
	@sh scripts/venv.sh .
	@touch $@

.venv/.dev: pyproject.toml
	@sh scripts/venv.sh '.[dev]'
	@touch $@ .venv/.play
