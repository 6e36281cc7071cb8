`default_nettype none

// The NTRU multiplier's addresses: ceil(N / Units) passes of N cycles, with no gap between them.
//
// The address of a falls and that of b rises, both modulo N, so their sum is a constant k within a
// pass, and unit 0 adds up c[k]. Unit u gets b u cycles late, and so adds up c[k - u]. The address
// of a never jumps, since the later units still need it when the next pass begins; that of b jumps
// back by Units. For N = 5 and Units = 2:
//
//   a   4 3 2 1 0   4 3 2 1 0   4 3 2 1 0
//   b   0 1 2 3 4   3 4 0 1 2   1 2 3 4 0
//   k   4           2           0
module ringmill_ntru_sequencer #(
    parameter int Units = 10,
    parameter int NBits = 9
) (
    input  wire              clk_i,
    input  wire              busy_i,
    input  wire  [NBits-1:0] n_i,       // sampled while busy_i is low
    output logic [NBits-1:0] a_addr_o,
    output logic             b_en_o,
    output logic [NBits-1:0] b_addr_o,
    output logic             first_o,   // the memories' data is the first after a pass
    input  wire              c_we_i,
    output logic [NBits-1:0] c_addr_o,
    output logic             finish_o
);
  logic [NBits-1:0] top_d, top_q;  // N - 1
  logic pass_ends, pass_ended_q, draining_q;

  assign top_d     = n_i - 1'b1;
  assign pass_ends = a_addr_o == '0;  // so b_addr_o is k
  assign b_en_o    = busy_i && !draining_q;
  assign finish_o  = c_we_i && c_addr_o == '0;

  always_ff @(posedge clk_i) begin
    pass_ended_q <= b_en_o && pass_ends;
    first_o      <= pass_ended_q;

    if (!busy_i) begin
      top_q      <= top_d;
      a_addr_o   <= top_d;
      b_addr_o   <= '0;
      c_addr_o   <= top_d;
      draining_q <= 1'b0;
    end else begin
      if (pass_ends) begin
        a_addr_o <= top_q;
        b_addr_o <= b_addr_o - NBits'(Units - 1);
        if (32'(b_addr_o) < Units) draining_q <= 1'b1;
      end else begin
        a_addr_o <= a_addr_o - 1'b1;
        b_addr_o <= b_addr_o == top_q ? '0 : b_addr_o + 1'b1;
      end
      if (c_we_i) c_addr_o <= c_addr_o - 1'b1;
    end
  end
endmodule

`default_nettype wire
