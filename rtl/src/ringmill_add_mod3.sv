`default_nettype none

// sum_o = x_i + y_i mod 3, in 0..2, for x_i and y_i in 0..3.
module ringmill_add_mod3 (
    input  wire  [1:0] x_i,
    input  wire  [1:0] y_i,
    output logic [1:0] sum_o
);
  always_comb begin
    case ({x_i, y_i})
      4'b00_01, 4'b01_00, 4'b01_11, 4'b10_10, 4'b11_01: sum_o = 2'd1;
      4'b00_10, 4'b01_01, 4'b10_00, 4'b10_11, 4'b11_10: sum_o = 2'd2;
      default:                                          sum_o = 2'd0;
    endcase
  end
endmodule

`default_nettype wire
