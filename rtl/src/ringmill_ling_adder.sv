`default_nettype none

// sum_o = x_i + y_i + carry_i mod 2^Width, by Ling's look-ahead within groups of four bits and a
// ripple between groups (O'Rourke, equations 7.2 to 7.8).
//
// With p = x | y and g = x & y, g[i] implies p[i]. So p[i] factors out of the carry that leaves bit
// i, and what remains has one literal fewer in each term:
//   h = g[i] | g[i-1] | p[i-1] g[i-2] | ... | p[i-1] ... p[first] c,
// where `first` is the group's lowest bit and c the carry into it.
module ringmill_ling_adder #(
    parameter int Width = 8
) (
    input  wire  [Width-1:0] x_i,
    input  wire  [Width-1:0] y_i,
    input  wire              carry_i,
    output logic [Width-1:0] sum_o
);
  localparam int Group = 4;

  logic [Width-2:0] p, g;
  logic [Width-1:0] carry;
  logic h, passes, group_carry;

  assign p = x_i[Width-2:0] | y_i[Width-2:0];
  assign g = x_i[Width-2:0] & y_i[Width-2:0];

  always_comb begin
    carry[0]    = carry_i;
    group_carry = carry_i;
    for (int i = 0; i < Width - 1; i++) begin
      h      = g[i];
      passes = 1'b1;
      for (int k = 1; k < Group; k++) begin  // Icarus warns unless the bounds are constants
        if (k <= i % Group) begin
          h      = h | passes & g[i-k];
          passes = passes & p[i-k];
        end
      end
      h          = h | passes & group_carry;
      carry[i+1] = p[i] & h;
      if (i % Group == Group - 1) group_carry = p[i] & h;
    end
  end

  assign sum_o = x_i ^ y_i ^ carry;
endmodule

`default_nettype wire
