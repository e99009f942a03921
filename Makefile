# Each target sets up what it needs in .venv.
PYTHON ?= python3
SCENARIO ?= wagner
FUZZ_SECONDS ?= 600
OPENSSL ?= build/openssl

VECTORS_SERVER ?= https://raw.githubusercontent.com
export PQBOOT_VECTORS ?= $(if $(wildcard build/vectors/SOURCES.csv),$(CURDIR)/build/vectors)

BIN := .venv/bin
BIOME := build/biome/node_modules/.bin/biome
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get --yes --quiet --no-install-recommends
LIST_EXTRA := import sys, tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
    print(*project["optional-dependencies"][sys.argv[1]], sep="\n")
HOST_C := $(wildcard native/core/*.c native/host/*.c native/host/lanes/*.c)
HOST_H := $(wildcard native/include/*.h native/core/*.h native/host/*.h native/host/lanes/*.h)
BENCH := $(wildcard native/rom/bench/* native/rom/verifier/*.h) pqboot/devices/registers.py
C_FLAGS := -std=c11 -pthread -Inative/include -Inative/core -Inative/host
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wconversion -Wno-sign-conversion -Werror
SANITIZERS := -O1 -g1 -fPIC -DPQB_SANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED := $(HOST_C:native/%.c=build/sanitized/%.o)
C_TESTS := tests/reference/test_computed_vectors.py tests/reference/test_operations.py \
    tests/costs/test_checking.py
WHEEL_PLATFORMS := win_amd64 manylinux_2_17_aarch64 macosx_11_0_arm64
DRAFT_SETS := $(foreach hash,SHA2 SHAKE,$(foreach bits,128 192 256,SLH-DSA-$(hash)-$(bits)-24))

.PHONY: report notebook test vectors test-long laws test-faults test-rtl tools review-tools cross-gcc test-browser browser \
    test-uefi firmware test-boards qemu-arm boards test-peers proofs test-all lint sanitize fuzz check-wheel reports check-reports devices \
    ranges bench clean wheels test-wheels test-windows wine qemu-user

report: .venv/built .venv/with-rom
	$(BIN)/pqboot report $(SCENARIO) -o out/$(notdir $(basename $(SCENARIO)))

notebook: .venv/built .venv/with-rom .venv/with-notebook
	$(BIN)/jupyter lab notebooks

test: .venv/built .venv/with-test .venv/with-rom
	$(BIN)/pytest -n auto --dist worksteal -m "not long"

# The published known answers, which the tests run once they are here.
vectors:
	$(PYTHON) tests/download_vectors.py build/vectors --server $(VECTORS_SERVER)

test-long: .venv/built .venv/with-test .venv/with-rom cross-gcc review-tools
	$(BIN)/pytest -n auto --dist worksteal -m long

# The laws of tests/plan/test_laws.py, on far more scenarios than make test has time for.
laws: .venv/built .venv/with-test .venv/with-rom
	PQBOOT_SCENARIOS=2000 $(BIN)/pytest -n auto -q tests/plan/test_laws.py

test-faults: .venv/built .venv/with-test .venv/with-rom cross-gcc
	$(BIN)/pytest -n auto --dist worksteal tests/campaigns

test-rtl: .venv/built .venv/with-test .venv/with-rom .venv/with-rtl tools
	$(BIN)/pytest -n auto --dist worksteal tests/rtl

# What the tests of the hardware and of the export need, from Debian or Ubuntu, if any is missing.
tools: cross-gcc
	@command -v verilator > /dev/null && command -v yosys > /dev/null || \
	{ $(APT) update && $(APT) install verilator yosys g++; }

review-tools:
	@command -v cppcheck > /dev/null && command -v cmake > /dev/null && command -v g++ > /dev/null || \
	{ $(APT) update && $(APT) install cppcheck cmake g++; }

cross-gcc:
	@command -v arm-none-eabi-gcc > /dev/null && command -v riscv64-unknown-elf-gcc > /dev/null || \
	{ $(APT) update && $(APT) install gcc-arm-none-eabi gcc-riscv64-unknown-elf; }

test-browser: .venv/built .venv/with-test .venv/with-browser browser
	$(BIN)/pytest tests/browser

# The tests of the pages drive the system's browser, and not one that Playwright downloads.
browser:
	@command -v chromium > /dev/null || command -v google-chrome > /dev/null || \
	{ $(APT) update && $(APT) install chromium; }

test-uefi: .venv/built .venv/with-test .venv/with-rom firmware
	$(BIN)/pytest -n auto --dist loadfile tests/uefi

# QEMU, OVMF with Secure Boot, and sbsign and sbverify, from Debian or Ubuntu, if any is missing.
firmware:
	@command -v qemu-system-x86_64 > /dev/null && command -v sbverify > /dev/null && \
	grep -qs '"secure-boot"' /usr/share/qemu/firmware/*x86_64*.json || \
	{ $(APT) update && $(APT) install qemu-system-x86 ovmf sbsigntool; }

test-boards: .venv/built .venv/with-test .venv/with-rom .venv/with-rtl tools qemu-arm
	$(BIN)/pytest -n auto --dist worksteal tests/board/simulated

qemu-arm:
	@command -v qemu-system-arm > /dev/null && command -v qemu-system-aarch64 > /dev/null || \
	{ $(APT) update && $(APT) install qemu-system-arm; }

test-peers: .venv/built .venv/with-test $(OPENSSL)/lib/libcrypto.so.4
	PQBOOT_OPENSSL=$(OPENSSL)/bin/openssl $(BIN)/pytest tests/peers

# The proofs of docs/assurance.md, and their planted faults. CASES=NAME runs those of one verifier.
proofs: .venv/built .venv/with-rom build/cbmc/bin/cbmc
	PATH="$(CURDIR)/build/cbmc/bin:$$PATH" $(BIN)/python -m tests.proofs.run build/proofs $(CASES)

build/cbmc/bin/cbmc:
	sh tests/proofs/install_cbmc.sh build/cbmc

test-all: lint check-reports check-wheel sanitize test-rtl test-browser test-uefi test-boards test-windows test-peers proofs test-faults test-long test
	$(BIN)/pqboot check $(DRAFT_SETS)

lint: .venv/built .venv/with-test .venv/with-rom .venv/with-lint $(BIOME) $(HOST_C:native/%.c=build/strict/%.o) build/strict/bench.so
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir build/mypy-win32 --follow-imports skip pqboot/keys/windows.py
	$(BIN)/lint-imports
	$(BIOME) lint --error-on-warnings pqboot/render/templates

# The linter of the pages' JavaScript. Its rules are in biome.json.
$(BIOME):
	@command -v npm > /dev/null || { $(APT) update && $(APT) install npm; }
	npm install --silent --no-save --prefix build/biome @biomejs/biome@2.6.12

# The tests of the C, on a copy of the package whose extension is built with the sanitizers.
# They run over ten times slower there, so they take the quick selection of known answers.
sanitize: .venv/built .venv/with-test $(SANITIZED)
	$(CC) $(C_FLAGS) $(SANITIZERS) -DSEEDED_RUNS=4000 tests/fuzz/parsers.c $(SANITIZED) -o build/seeded
	build/seeded
	rm -rf build/sanitized/pqboot && cp -r pqboot build/sanitized/ && cp -r params build/sanitized/pqboot/
	$(BIN)/python native/build_ffi.py build/sanitized/native.c
	$(CC) $(C_FLAGS) $(SANITIZERS) -shared build/sanitized/native.c $(SANITIZED) \
	    -I"$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
	    -o build/sanitized/pqboot/reference/_native.abi3.so
	export PQBOOT_VECTORS= PYTHONPATH=build/sanitized ASAN_OPTIONS=detect_leaks=0 \
	    LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" && \
	$(BIN)/python -P -c 'from pqboot.reference import _native as n; assert "sanitized" in n.__file__' && \
	$(BIN)/pytest -n auto --dist worksteal -q $(C_TESTS)

fuzz:
	mkdir -p build/corpus
	clang $(C_FLAGS) $(SANITIZERS) -fsanitize=fuzzer tests/fuzz/parsers.c $(HOST_C) -o build/fuzzer
	cd build && ./fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=256 -len_control=0 corpus

# The wheel is built from the sdist, so this checks both.
check-wheel: .venv/with-lint
	rm -rf dist && $(BIN)/python -m build --quiet
	elsewhere=$$(mktemp -d) && trap 'rm -rf "$$elsewhere"' EXIT && cd "$$elsewhere" && \
	"$(CURDIR)"/$(BIN)/python -m venv env && env/bin/pip install --quiet "$(CURDIR)"/dist/*.whl && \
	env/bin/pqboot report microcontroller -o out && env/bin/pqboot init

# Cross-compiled by Zig, into dist/. Intel Macs have none, since cryptography has no wheel for them.
wheels: $(WHEEL_PLATFORMS:%=wheel-%)

wheel-%: .venv/with-rom .venv/with-wheels build/pythons/%
	rm -f dist/*-$*.whl
	PQBOOT_PLATFORM=$* PQBOOT_PYTHON="$(CURDIR)"/build/pythons/$* $(BIN)/python -m build --quiet --no-isolation

# Python's headers for each platform, which conda-forge knows by another name.
build/pythons/win_amd64: CONDA_PLATFORM := win-64
build/pythons/manylinux_2_17_aarch64: CONDA_PLATFORM := linux-aarch64
build/pythons/macosx_11_0_arm64: CONDA_PLATFORM := osx-arm64
$(WHEEL_PLATFORMS:%=build/pythons/%):
	micromamba create --yes --quiet --no-deps --prefix "$(CURDIR)"/$@ --platform $(CONDA_PLATFORM) \
	    --channel conda-forge python=3.11

# Reads the binary of each wheel, and runs the one for Linux on Arm under QEMU.
test-wheels: wheels .venv/with-test qemu-user
	rm -rf build/aarch64
	CONDA_OVERRIDE_GLIBC=2.28 micromamba create --yes --quiet --prefix "$(CURDIR)"/build/aarch64 \
	    --platform linux-aarch64 --channel conda-forge python=3.11
	$(BIN)/uv pip install --quiet --target build/aarch64/lib/python3.11/site-packages --python-version 3.11 \
	    --python-platform aarch64-manylinux_2_28 --only-binary :all: dist/*_aarch64.whl hypothesis pytest
	$(BIN)/pytest tests/wheels/*.py -k "not wine"

qemu-user:
	@command -v qemu-aarch64 > /dev/null && test -d /usr/aarch64-linux-gnu/lib || \
	{ $(APT) update && $(APT) install qemu-user libc6-arm64-cross libstdc++6-arm64-cross; }

# Python under Wine does not start if its output is a file, so pip gets a pipe.
test-windows: wheel-win_amd64 build/wine/ready .venv/with-test
	said=$$(sh tests/wheels/wine/python.sh -m pip install --quiet --no-index --no-deps --no-compile \
	    --force-reinstall --no-warn-script-location dist/*-win_amd64.whl 2>&1 < /dev/null) || \
	{ echo "$$said"; false; }
	$(BIN)/pytest -n auto --dist worksteal tests/wheels/*.py -k "wine or win_amd64"

build/wine/ready: pyproject.toml $(wildcard tests/wheels/wine/*.*) | wine .venv/with-rom .venv/with-wheels
	sh tests/wheels/wine/install.sh $(@D)
	touch $@

wine:
	@command -v wine > /dev/null || { $(APT) update && $(APT) install wine wine64; }

reports: .venv/built .venv/with-rom
	$(BIN)/python reports/regenerate.py

check-reports: .venv/built .venv/with-rom
	$(BIN)/python reports/regenerate.py --check

devices: .venv/built .venv/with-rom tools
	$(BIN)/python -m pqboot.studies.refit
	$(BIN)/python -m pqboot.studies.own_code
	$(BIN)/python -m pqboot.studies.wagner_runs
	$(BIN)/python -m pqboot.studies.lms_hardware

ranges: .venv/built
	$(BIN)/python benchmarks/ranges.py

boards: .venv/built .venv/with-rom .venv/with-rtl tools qemu-arm
	$(BIN)/python benchmarks/boards/run.py

bench: .venv/built .venv/with-rom $(OPENSSL)/lib/libcrypto.so.4
	$(BIN)/python benchmarks/verifier.py
	$(BIN)/python benchmarks/run.py $(OPENSSL)/lib/libcrypto.so.4 $(TABLES)

build/openssl/lib/libcrypto.so.4:
	micromamba create --yes --quiet --prefix "$(CURDIR)"/build/openssl --channel conda-forge openssl=4.0

clean:
	rm -rf .venv build dist out *.egg-info pqboot/*/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

# An editable install does not notice a change to the C, so make does.
.venv/built: pyproject.toml setup.py native/build_ffi.py $(HOST_C) $(HOST_H) $(BENCH) | $(BIN)/python
	$(PIP) --editable .
	$(BIN)/python -m compileall -q pqboot
	touch $@

# An extra's packages alone: asking pip for .[extra] would compile the C once more.
.venv/with-%: pyproject.toml | .venv/built
	$(BIN)/python -c '$(LIST_EXTRA)' $* > $@.txt
	$(PIP) --requirement $@.txt
	touch $@

build/strict/%.o: native/%.c $(HOST_H)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(WARNINGS) -O3 -c $< -o $@

build/strict/bench.so: $(BENCH) $(HOST_H) | .venv/built
	@mkdir -p $(@D)
	$(BIN)/python -c 'from pqboot.devices.registers import c_header; print(c_header())' > $(@D)/engine_registers.h
	$(CC) -std=c11 -Wall -Wextra -Werror -O2 -shared -fPIC -Inative/include -Inative/core -Inative/rom/bench \
	    -I$(@D) native/core/*.c native/rom/bench/*.c -o $@

build/sanitized/%.o: native/%.c $(HOST_H)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(SANITIZERS) -c $< -o $@
