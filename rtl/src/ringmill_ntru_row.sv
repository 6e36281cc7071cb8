`default_nettype none

// A row of processing units, each with an accumulator.
//
// Every unit sees the same a, while b moves along the row one unit a cycle. A flag moves with b and
// marks the first term of a new sum. The unit that holds it hands over its finished sum, so sums
// leave one a cycle, unit 0 first, and the row never stops to load or unload.
//
// At most one flag may be in the row. Two edges with run_i low zero every register; the first sum
// then needs no flag.
module ringmill_ntru_row #(
    parameter int Units = 10,
    parameter int Width = 8,
    parameter bit Ling  = 1'b0,
    parameter bit Mod3  = 1'b1
) (
    input  wire              clk_i,
    input  wire              run_i,
    input  wire              mod3_i,
    input  wire  [Width-1:0] a_i,
    input  wire  [      1:0] b_i,
    input  wire              first_i,
    output logic             valid_o,  // unit u's sum is on c_o u + 2 cycles after first_i
    output logic [Width-1:0] c_o
);
  logic [      Width-1:0] a_q;
  logic [    2*Units-1:0] b_q;
  logic [      Units-1:0] first_q;
  logic [Width*Units-1:0] sums_d, sums_q;
  logic [      Width-1:0] finished;

  for (genvar u = 0; u < Units; u++) begin : g_units
    ringmill_ntru_unit #(
        .Width(Width),
        .Ling (Ling),
        .Mod3 (Mod3)
    ) u_unit (
        .mod3_i(mod3_i),
        .a_i   (a_q),
        .b_i   (b_q[2*u+:2]),
        .c_i   (run_i && !first_q[u] ? sums_q[Width*u+:Width] : Width'(0)),
        .c_o   (sums_d[Width*u+:Width])
    );
  end

  // One reduction for each bit, so that synthesis builds a tree rather than a chain.
  for (genvar i = 0; i < Width; i++) begin : g_read_out
    logic [Units-1:0] bits;

    for (genvar u = 0; u < Units; u++) begin : g_bits
      assign bits[u] = sums_q[Width*u+i];
    end
    assign finished[i] = |(bits & first_q);
  end

  always_ff @(posedge clk_i) begin
    a_q     <= run_i ? a_i : '0;
    b_q     <= run_i ? (2 * Units)'({b_q, b_i}) : '0;
    first_q <= run_i ? Units'({first_q, first_i}) : '0;
    sums_q  <= sums_d;
    valid_o <= |first_q;
    c_o     <= finished;
  end
endmodule

`default_nettype wire
