`default_nettype none

// holds_o is high if the unit with the Ling adder equals the unit with the inferred adder, and both
// give c + a * b. Yosys proves that it always is.
module unit_proof #(
    parameter int Width = 8,
    parameter bit Mod3  = 1'b1
) (
    input  wire              mod3_i,
    input  wire  [Width-1:0] a_i,
    input  wire  [      1:0] b_i,
    input  wire  [Width-1:0] c_i,
    output logic             holds_o
);
  logic [2*Width-1:0] results;
  logic [Width-1:0] inferred, ling, exact;
  logic [3:0] small_sum;
  logic correct;

  for (genvar k = 0; k < 2; k++) begin : g_units
    ringmill_ntru_unit #(
        .Width(Width),
        .Ling (k == 1),
        .Mod3 (Mod3)
    ) u_unit (
        .mod3_i,
        .a_i,
        .b_i,
        .c_i,
        .c_o(results[Width*k+:Width])
    );
  end

  assign {ling, inferred} = results;

  assign exact = b_i == 3 ? c_i - a_i : c_i + a_i * b_i;
  assign small_sum = c_i[1:0] + a_i[1:0] * (b_i == 3 ? 2 : b_i);
  assign correct = Mod3 && mod3_i ? a_i > 2 || c_i > 2 || ling == small_sum % 3 : ling == exact;
  assign holds_o = ling == inferred && correct;
endmodule

`default_nettype wire
