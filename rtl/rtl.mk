# The hardware's targets, for the top-level Makefile to include. docs/hardware.md describes them.
.PHONY: rtl-lint rtl-quick rtl-test rtl-report rtl-tools rtl-library

# Each of these programs is in the Debian package of its name.
RTL_TOOLS = verilator yosys iverilog
rtl-report: RTL_TOOLS = verilator yosys nextpnr-ice40

rtl-tools:
	@missing=$$(for tool in $(RTL_TOOLS); do command -v $$tool >/dev/null || echo $$tool; done); \
	test -z "$$missing" || { echo Not found. On Debian: apt-get install $$missing >&2; exit 1; }

# cocotb 2 needs Verilator 5.036, which is newer than Debian's.
.venv/rtl-ready: .venv/ready rtl/rtl.mk
	.venv/bin/python $(INSTALL) "cocotb==1.9.*" "cocotbext-axi==0.1.*" "fusesoc==2.4.*" "pytest>=8"
	touch $@

# The benches' reference. A ringmill that is already in .venv is used as it is.
rtl-library: .venv/ready
	.venv/bin/python -c "import ringmill" 2>/dev/null || \
	  .venv/bin/python $(INSTALL) --no-build-isolation $(SETTINGS) -Ccmake.define.RINGMILL_TESTS=OFF .

rtl-lint: rtl-tools .venv/rtl-ready
	.venv/bin/python -m pytest rtl/tests/test_lint.py rtl/tests/test_fusesoc.py

rtl-quick: rtl-tools .venv/rtl-ready rtl-library
	.venv/bin/python -m pytest rtl/tests -m quick

rtl-test: rtl-tools .venv/rtl-ready rtl-library
	.venv/bin/python -m pytest rtl/tests

rtl-report: rtl-tools .venv/rtl-ready rtl-library
	mkdir -p build/rtl
	.venv/bin/python -m rtl.flow.report >build/rtl/report.md
	@cat build/rtl/report.md
