`default_nettype none

// sum_o = a_i * b_i + m_i * u_i + c_i + carry_i: over the integers if integer_i is high, and over
// GF(2)[x] if not. With B = 2^Width, the integer is at most 2 (B - 1)^2 + (B - 1) + (2B - 1), which
// is below 2 B^2.
//
// The partial products of both multiplications go through one carry-save tree. The fields differ
// only in whether its carries are kept: without them the final adder adds zero.
module ringmill_dual_field_mac #(
    parameter int Width = 8
) (
    input  wire              integer_i,
    input  wire  [Width-1:0] a_i,
    input  wire  [Width-1:0] b_i,
    input  wire  [Width-1:0] m_i,
    input  wire  [Width-1:0] u_i,
    input  wire  [Width-1:0] c_i,
    input  wire  [  Width:0] carry_i,
    output logic [2*Width:0] sum_o
);
  localparam int SumBits = 2 * Width + 1;
  localparam int Terms = 2 * Width + 2;
  localparam int Adders = Terms - 2;

  // A queue of terms: adder k takes the three at its head and appends two.
  (* mem2reg *) logic [SumBits-1:0] queue[Terms+2*Adders];
  logic [SumBits-1:0] x, y, z;

  always_comb begin
    queue[0] = SumBits'(c_i);
    queue[1] = SumBits'(carry_i);
    for (int i = 0; i < Width; i++) begin
      queue[2*i+2] = {SumBits{a_i[i]}} & (SumBits'(b_i) << i);
      queue[2*i+3] = {SumBits{m_i[i]}} & (SumBits'(u_i) << i);
    end
    for (int k = 0; k < Adders; k++) begin
      x = queue[3*k];
      y = queue[3*k+1];
      z = queue[3*k+2];
      queue[Terms+2*k]   = x ^ y ^ z;
      queue[Terms+2*k+1] = ({SumBits{integer_i}} & (x & y | (x ^ y) & z)) << 1;
    end
    sum_o = queue[3*Adders] + queue[3*Adders+1];
  end
endmodule

`default_nettype wire
