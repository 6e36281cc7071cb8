`default_nettype none

// A pin's clock in an FPGA. In simulation, a clock with a period of two time steps, which runs far
// faster than one that Python drives.
module harness_clock (
    input  wire  pin_i,
    output logic clk_o
);
`ifdef SYNTHESIS
  assign clk_o = pin_i;
`else
  initial clk_o = 1'b0;
  always #1 clk_o <= !clk_o;
`endif
endmodule

`default_nettype wire
