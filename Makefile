# `make demo` and `make test` need a C++20 compiler, make and Python 3.11 or later. They install
# everything else into .venv, and build CUDA kernels for the GPU that is present, or for none.
PYTHON ?= python3
GPU := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
  awk '$$1 + 0 >= 8 { print $$1 * 10; exit }')
CUDA ?= $(if $(GPU),AUTO,OFF)
ARCHITECTURES ?= $(or $(GPU),80)
WERROR ?= OFF

BUILD := build/$(CUDA)
SETTINGS = -Cbuild-dir=$(BUILD) -Ccmake.define.RINGMILL_CUDA=$(CUDA) \
  -Ccmake.define.RINGMILL_WERROR=$(WERROR) "-Ccmake.define.CMAKE_CUDA_ARCHITECTURES=$(ARCHITECTURES)"
INSTALL = -m pip install --quiet --disable-pip-version-check
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test check-deep lint reference performance wheels package-check arm-check floors-check gpu-check clean

.venv/ready:
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --upgrade "pip>=23.1" scikit-build-core nanobind cmake ninja
	touch $@

demo: .venv/ready
	@echo "Building ringmill, which takes a few minutes the first time"
	.venv/bin/python $(INSTALL) --no-build-isolation $(SETTINGS) -Ccmake.define.RINGMILL_TESTS=OFF ".[arrow]"
	.venv/bin/python examples/demo.py

test: .venv/ready
	.venv/bin/python $(INSTALL) --no-build-isolation $(SETTINGS) -Ccmake.define.RINGMILL_TESTS=ON ".[test]"
	RINGMILL_BUILD=$(BUILD) .venv/bin/python -m pytest -n 2

# After `make test`: the long forms of the checks in docs/security.md. Allow two hours on two cores.
check-deep:
	RINGMILL_DEEP=1 RINGMILL_BUILD=$(BUILD) .venv/bin/python -m pytest -v --durations=20 \
	  tests/trust tests/schemes/test_differential.py tests/fuzz/test_fuzz_parsers.py tests/api/test_sizes.py

# After `make test`, whose build clang-tidy reads. Needs clang-format and clang-tidy.
NATIVE = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh')
lint:
	.venv/bin/python $(INSTALL) "ruff==0.17.*"
	ruff check . && ruff format --check .
	mypy
	clang-format --dry-run --Werror $(NATIVE)
	.ci/tidy.py $(BUILD)

# After `make test`: writes docs/reference.md from the docstrings in the checkout.
reference:
	.venv/bin/python $(INSTALL) --no-build-isolation $(SETTINGS) -Ccmake.define.RINGMILL_TESTS=ON .
	.venv/bin/python docs/make_reference.py

# After `make test`: measures this machine, and rewrites docs/performance.md and the README's table.
performance:
	.venv/bin/python bench/page.py

# Wheels for other machines, in dist/. Needs micromamba, and nvcc unless you give CUDA=OFF.
WHEEL_CUDA = $(if $(filter file,$(origin CUDA)),ON,$(CUDA))
wheels: .venv/ready
	.venv/bin/python $(INSTALL) auditwheel
	CUDA=$(WHEEL_CUDA) packaging/build-wheels

# The wheels, the sdist, a git URL and the C libraries, from the last commit. Needs pkg-config.
package-check: .venv/ready
	.venv/bin/python $(INSTALL) build auditwheel abi3audit
	PYTHON="$(shell command -v $(PYTHON))" CUDA=$(CUDA) tests/package-check

# The NEON and portable code for AArch64, under QEMU. Needs Debian's cross compiler and qemu-user.
arm-check: .venv/ready
	tests/arm-check

# A build and a part of the tests, with the oldest versions that pyproject.toml allows.
floors-check:
	PYTHON="$(shell command -v $(PYTHON))" tests/floors-check

# Needs no network: it builds with the packages of the Python at hand, into build/gpu-check.
gpu-check:
	$(PYTHON) $(INSTALL) --no-index --no-deps --no-build-isolation --upgrade --target build/gpu-check \
	  -Cbuild-dir=build/ON -Ccmake.define.RINGMILL_CUDA=ON -Ccmake.define.RINGMILL_TESTS=ON \
	  "-Ccmake.define.CMAKE_CUDA_ARCHITECTURES=$(ARCHITECTURES)" .
	PYTHON="$(PYTHON)" PYTHONPATH=build/gpu-check RINGMILL_BUILD=build/ON tests/gpu-check

clean:
	rm -rf build .venv

include rtl/rtl.mk
