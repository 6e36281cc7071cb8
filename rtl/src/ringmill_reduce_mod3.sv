`default_nettype none

// residue_o = x_i mod 3, in 0..2, for x_i in two's complement.
//
// As 4 = 1 mod 3, a number is congruent to the sum of its base-4 digits. Once x_i is sign-extended
// to whole digits, a negative value is a power of 4 too large, which one more digit, 2, takes off.
module ringmill_reduce_mod3 #(
    parameter int Width = 8
) (
    input  wire  [Width-1:0] x_i,
    output logic [      1:0] residue_o
);
  localparam int Digits = (Width + 1) / 2;

  logic [2*Digits+1:0] digits;

  assign digits = {x_i[Width-1], 1'b0, (2 * Digits)'($signed(x_i))};

  // A tree with the digits as its leaves. The last node is the root.
  for (genvar k = 0; k <= 2 * Digits; k++) begin : g_node
    logic [1:0] value;

    if (k <= Digits) begin : g_leaf
      assign value = digits[2*k+:2];
    end else begin : g_sum
      ringmill_add_mod3 u_add (
          .x_i  (g_node[2*(k-Digits)-2].value),
          .y_i  (g_node[2*(k-Digits)-1].value),
          .sum_o(value)
      );
    end
  end

  assign residue_o = g_node[2*Digits].value;
endmodule

`default_nettype wire
