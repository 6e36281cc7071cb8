"""Runs Verilator, Yosys and nextpnr on the cores, and writes the report."""
