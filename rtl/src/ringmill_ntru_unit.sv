`default_nettype none

// The processing unit (O'Rourke, section 7.3): c_o = c_i + a_i * b_i mod 2^Width, where b_i is
// 0, 1, 2, or 3 for -1. With Mod3 and mod3_i the modulus is 3, and a_i and c_i must be in 0..2.
module ringmill_ntru_unit #(
    parameter int Width = 8,
    parameter bit Ling  = 1'b0,
    parameter bit Mod3  = 1'b1
) (
    input  wire              mod3_i,
    input  wire  [Width-1:0] a_i,
    input  wire  [      1:0] b_i,
    input  wire  [Width-1:0] c_i,
    output logic [Width-1:0] c_o
);
  logic [Width-1:0] product, sum;
  logic negate;

  // For -1 the multiplier only inverts, and the adder's carry completes the negation.
  assign negate  = b_i == 2'b11;
  assign product = b_i == 2'b10 ? a_i << 1 : {Width{b_i[0]}} & (a_i ^ {Width{b_i[1]}});

  if (Ling) begin : g_ling
    ringmill_ling_adder #(
        .Width(Width)
    ) u_adder (
        .x_i    (c_i),
        .y_i    (product),
        .carry_i(negate),
        .sum_o  (sum)
    );
  end else begin : g_inferred
    assign sum = c_i + product + Width'(negate);
  end

  if (Mod3) begin : g_mod3
    logic [1:0] product3, sum3;

    // 2 = -1 mod 3, and exchanging a residue's two bits negates it.
    assign product3 = b_i[1] ? {a_i[0], a_i[1]} : {2{b_i[0]}} & a_i[1:0];

    ringmill_add_mod3 u_adder (
        .x_i  (c_i[1:0]),
        .y_i  (product3),
        .sum_o(sum3)
    );

    assign c_o = mod3_i ? Width'(sum3) : sum;
  end else begin : g_no_mod3
    logic unused_mod3;

    assign unused_mod3 = mod3_i;
    assign c_o         = sum;
  end
endmodule

`default_nettype wire
