# Shortcuts for working in this checkout. To install, use CMake; see README.md.

JOBS ?= $(shell nproc)
VENV := build/venv
# Each is a folder under build/, and all tests run against each.
TEST_BUILDS ?= test address thread

PYTHON := $(CURDIR)/$(VENV)/bin/python
# The oldest CPython that the package supports, and the newest that conda-forge has.
CONDA_oldest := python=3.10
CONDA_newest := python
OTHER_PYTHONS := build/python-oldest/bin/python build/python-newest/bin/python
ALL_PYTHONS := $(subst $() ,;,$(PYTHON) $(abspath $(OTHER_PYTHONS)))
ITT := build/itt/lib/libittnotify.a
# The oldest CMake that we support, and the newest. In the venv, they would replace the system's.
PYPI_oldest := cmake==3.15.3
PYPI_newest := cmake==4.5.2
OTHER_CMAKES := build/cmake-oldest/cmake build/cmake-newest/cmake
NVML := build/nvml/lib/stubs/libnvidia-ml.so

FLAGS_demo := -DTIMEMORY_BUILD_EXAMPLES=ON -DTIMEMORY_BUILD_PYTHON=OFF
FLAGS_bench := -DTIMEMORY_BUILD_BENCHMARKS=ON -DTIMEMORY_PYTHON_EXECUTABLES=$(PYTHON)
TESTING := -DTIMEMORY_BUILD_TESTING=ON -DTIMEMORY_BUILD_EXAMPLES=ON -DTIMEMORY_BUILD_DEVELOPER=ON \
	-DTIMEMORY_ITT_ROOT=$(CURDIR)/build/itt -DTIMEMORY_NVML_ROOT=$(CURDIR)/build/nvml
FLAGS_test := $(TESTING) -DTIMEMORY_BUILD_BENCHMARKS=ON '-DTIMEMORY_PYTHON_EXECUTABLES=$(ALL_PYTHONS)'
FLAGS_address := $(TESTING) -DTIMEMORY_SANITIZER=address,undefined -DTIMEMORY_PYTHON_EXECUTABLES=$(PYTHON)
FLAGS_thread := $(TESTING) -DTIMEMORY_SANITIZER=thread -DTIMEMORY_BUILD_PYTHON=OFF
FLAGS_fuzz := -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1 -DTIMEMORY_BUILD_TESTING=ON \
	-DTIMEMORY_SANITIZER=address,undefined,fuzzer-no-link -DTIMEMORY_BUILD_PYTHON=OFF -DTIMEMORY_BUILD_FORTRAN=OFF
FUZZ_SECONDS ?= 180

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: demo test test-debian test-gpu fuzz soak lint bench compiler packages clean

demo: build-demo
	cd build/demo && TIMEMORY_COUT_OUTPUT=off bin/heat
	cd build/demo && bin/timemory report timemory-heat-output

test:
	+.ci/test $(TEST_BUILDS)

# That `demo` and `test` do all their own set-up. It needs root.
test-debian:
	rm -rf --one-file-system build/debian
	.ci/in-debian build/debian make demo test

# CHECKS picks some by name.
test-gpu:
	python3 -B tests/gpu/hardware/run.py $(CHECKS)

# TARGETS picks some by name.
fuzz: $(VENV)/installed | packages
	cmake -G Ninja -S . -B build/fuzz $(FLAGS_fuzz)
	cmake --build build/fuzz --parallel $(JOBS) --target tests/fuzz/all
	BUILD=build/fuzz PYTHONPATH=tests $(PYTHON) tests/fuzz/targets.py $(FUZZ_SECONDS) $(TARGETS)

soak: $(VENV)/installed build-test
	BUILD=build/test SOAK_WAVES=200 $(VENV)/bin/pytest --quiet tests/hazards/test_soak.py
	BUILD=build/test EVERY_FAILURE=1 $(VENV)/bin/pytest --quiet tests/hazards/test_adapter_failures.py

test-%: $(VENV)/installed build-%
	cd build/$* && ctest --parallel $(JOBS) --output-on-failure
	BUILD=build/$* $(VENV)/bin/pytest --quiet --numprocesses $(JOBS) --dist worksteal

# See READER in tests/harness.py.
test-thread: export READER := build/test/bin/timemory
test-thread: build-test

lint: $(VENV)/installed build-test
	JOBS=$(JOBS) PATH=$(CURDIR)/$(VENV)/bin:$$PATH .ci/lint

bench: $(VENV)/installed build-bench
	cd build/bench && rm -rf timemory-*output && bin/bench-regions && bin/bench-components && \
		bin/bench-startup && bin/bench-paths && bin/bench-wrapped
	cd build/bench && bin/bench-trace
	$(VENV)/bin/python bench/html_report.py build/bench/bin/timemory
	PYTHONPATH=$$(echo build/bench/lib/python*/site-packages) $(PYTHON) bench/python.py
	cd build/bench && bin/bench-heap
	cd build/bench && if [ -e bin/bench-markers ]; then bin/bench-markers; fi
	cd build/bench && bin/bench-io
	cd build/bench && bin/bench-sampling
	cd build/bench && bin/bench-gotcha
	cd build/bench && if [ -e bin/bench-nvtx ]; then bin/bench-nvtx; fi
	cd build/bench && if [ -e bin/bench-functions ]; then bin/bench-functions; fi
	cd build/bench && python3 ../../bench/budget.py bin/timemory 15 default
	cd build/bench && bin/bench-counters
	cd build/bench && bin/bench-timem
	cd build/bench && bin/bench-ranks
	python3 bench/ert.py build/bench/bin/timemory
	cd build/bench && python3 ../../bench/mpi.py bin/timemory

build-%:
	cmake -S . -B build/$* $(FLAGS_$*)
	cmake --build build/$* --parallel $(JOBS)

build-demo: | compiler
build-test build-address build-thread build-bench: | packages $(VENV)/bin/pip
build-test: $(OTHER_PYTHONS) $(OTHER_CMAKES)
build-test build-address build-thread: $(ITT) $(NVML)
# Ninja is quicker. The other builds keep the default, which users get.
build-address build-thread: export CMAKE_GENERATOR := Ninja

build/python-%/bin/python:
	$(if $(shell command -v micromamba), \
		micromamba create --yes --quiet --prefix $(CURDIR)/build/python-$* \
			--override-channels --channel conda-forge $(CONDA_$*), \
		@echo "No micromamba here, so the tests under the $* Python will be skipped" >&2)

build/cmake-%/cmake: | $(VENV)/bin/pip
	-$(VENV)/bin/pip install --quiet --only-binary :all: --target build/cmake-$* '$(PYPI_$*)'

$(ITT):
	$(if $(shell command -v micromamba), \
		micromamba create --yes --quiet --prefix $(CURDIR)/build/itt --no-deps \
			--override-channels --channel conda-forge ittapi-static, \
		@echo "No micromamba here, so the tests of VTune's components will be skipped" >&2)

$(NVML):
	$(if $(shell command -v micromamba), \
		micromamba create --yes --quiet --prefix $(CURDIR)/build/nvml --no-deps \
			--override-channels --channel conda-forge cuda-nvml-dev, \
		@echo "No micromamba here, so the tests of timemory-nvml will be skipped" >&2)

compiler:
	@command -v cmake >/dev/null || .ci/install-packages cmake
	@command -v $(firstword $(CC)) >/dev/null || .ci/install-packages gcc libc6-dev

packages:
	@.ci/install-packages

# What pip needs, so that it can work while apt installs the rest.
$(VENV)/bin/pip:
	@.ci/install-packages build-essential ca-certificates python3-dev python3-venv
	python3 -m venv $(VENV)

# The packaging tests build from wheels/, without a network.
$(VENV)/installed: tests/requirements.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --requirement $<
	$(VENV)/bin/pip download --quiet --dest $(VENV)/wheels scikit-build-core ninja
	touch $@

clean:
	rm -rf build
