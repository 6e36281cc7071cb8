"""cocotb benches. They run inside the simulator, which rtl/tests starts."""
