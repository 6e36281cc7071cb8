`default_nettype none

// The scalable NTRU multiplier, after O'Rourke, chapters 7 and 8: c = a * b modulo x^N - 1 and
// 2^Width, where each coefficient of b is 0, 1, 2, or 3 for -1. With mod3_i the modulus is 3, a is
// read as two's complement, and c is in 0..2.
//
// A product takes P * N + L + 3 cycles, for P = ceil(N / Units) passes of which the last has L
// coefficients. Cycles and addresses depend on N alone. docs/hardware.md describes the ports.
module ringmill_ntru_multiplier #(
    parameter  int Units = 10,
    parameter  int MaxN  = 503,
    parameter  int Width = 8,
    parameter  bit Ling  = 1'b0,  // Ling adders, in place of inferred ones
    parameter  bit Mod3  = 1'b1,  // build the modulo-3 mode
    localparam int NBits = $clog2(MaxN + 1)
) (
    input wire clk_i,
    input wire rst_ni,

    input  wire              start_i,
    input  wire  [NBits-1:0] n_i,
    input  wire              mod3_i,
    output logic             busy_o,
    output logic             done_o,
    output logic             error_o,

    output logic             a_en_o,
    output logic [NBits-1:0] a_addr_o,
    input  wire  [Width-1:0] a_rdata_i,

    output logic             b_en_o,
    output logic [NBits-1:0] b_addr_o,
    input  wire  [      1:0] b_rdata_i,

    output logic             c_we_o,
    output logic [NBits-1:0] c_addr_o,
    output logic [Width-1:0] c_wdata_o
);
  if (Units < 1) begin : g_bad_units
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "Units must be at least 1");
`else
    $error("Units must be at least 1");
`endif
  end
  if (Width < 3) begin : g_bad_width
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "Width must be at least 3");
`else
    $error("Width must be at least 3");
`endif
  end

  logic [Width-1:0] a;
  logic mod3_q, run_q, first, valid, finish;

  ringmill_handshake #(
      .MaxN(MaxN)
  ) u_handshake (
      .clk_i,
      .rst_ni,
      .start_i,
      .n_i,
      .mode_ok_i(Mod3 || !mod3_i),
      .finish_i (finish),
      .busy_o,
      .done_o,
      .error_o
  );

  ringmill_ntru_sequencer #(
      .Units(Units),
      .NBits(NBits)
  ) u_sequencer (
      .clk_i,
      .busy_i  (busy_o),
      .n_i,
      .a_addr_o,
      .b_en_o,
      .b_addr_o,
      .first_o (first),
      .c_we_i  (c_we_o),
      .c_addr_o,
      .finish_o(finish)
  );

  // The row waits for the memories' first data. So it rests for at least two cycles between runs,
  // which clears it.
  always_ff @(posedge clk_i) run_q <= rst_ni && busy_o && !finish;

  if (Mod3) begin : g_mod3
    logic [1:0] residue;

    always_ff @(posedge clk_i) if (!busy_o) mod3_q <= mod3_i;

    ringmill_reduce_mod3 #(
        .Width(Width)
    ) u_reduce (
        .x_i      (a_rdata_i),
        .residue_o(residue)
    );

    assign a = mod3_q ? Width'(residue) : a_rdata_i;
  end else begin : g_no_mod3
    assign mod3_q = 1'b0;
    assign a      = a_rdata_i;
  end

  ringmill_ntru_row #(
      .Units(Units),
      .Width(Width),
      .Ling (Ling),
      .Mod3 (Mod3)
  ) u_row (
      .clk_i,
      .run_i  (run_q),
      .mod3_i (mod3_q),
      .a_i    (a),
      .b_i    (b_rdata_i),
      .first_i(first),
      .valid_o(valid),
      .c_o    (c_wdata_o)
  );

  assign a_en_o = busy_o;
  assign c_we_o = run_q && valid;
endmodule

`default_nettype wire
