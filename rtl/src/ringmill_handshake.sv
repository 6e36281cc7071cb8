`default_nettype none

// Start, busy, done and error, for both multipliers.
//
// An edge with start_i high and busy_o low takes a request. A valid one raises busy_o until the
// edge that sees finish_i, and done_o for the cycle after. An invalid one raises done_o and error_o
// for one cycle, and never busy_o. Reset is synchronous, and ends a run without done_o.
module ringmill_handshake #(
    parameter  int MaxN  = 503,
    localparam int NBits = $clog2(MaxN + 1)
) (
    input  wire              clk_i,
    input  wire              rst_ni,
    input  wire              start_i,
    input  wire  [NBits-1:0] n_i,
    input  wire              mode_ok_i,  // the core was built with the mode that is asked for
    input  wire              finish_i,   // the run's last cycle
    output logic             busy_o,
    output logic             done_o,
    output logic             error_o
);
  if (MaxN < 1) begin : g_bad_max_n
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "MaxN must be at least 1");
`else
    $error("MaxN must be at least 1");
`endif
  end

  logic valid, refused;

  // n_i = 0 wraps round to all ones, so one comparison checks both ends.
  assign valid   = mode_ok_i && n_i - 1'b1 < NBits'(MaxN);
  assign refused = !busy_o && start_i && !valid;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_o  <= 1'b0;
      done_o  <= 1'b0;
      error_o <= 1'b0;
    end else begin
      busy_o  <= busy_o ? !finish_i : start_i && valid;
      done_o  <= busy_o ? finish_i : refused;
      error_o <= refused;
    end
  end
endmodule

`default_nettype wire
