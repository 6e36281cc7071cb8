`default_nettype none

// The unified multiplier, after O'Rourke, chapters 11 to 13: c = a * b / R mod m, by Montgomery's
// method. a and b have N words, and m and c have N + 1. m_prime_i is -1 / m[0] modulo one word.
//
//   f_sel_i   Arithmetic                      R              c
//   00        GF(2^k)                         x^(N Width)    reduced
//   01        GF(p)                           2^(N Width)    below 2m: the caller subtracts m
//   11        NTRU, a coefficient in a word   x^N            a * b, if m is x^N - 1
//
// A product takes (N + 4) N + 1 cycles. Cycles and addresses depend on N alone. docs/hardware.md
// describes the ports and the operands' ranges.
module ringmill_unified_multiplier #(
    parameter  int MaxN  = 503,
    parameter  int Width = 8,
    parameter  bit Ntru  = 1'b1,  // build the NTRU mode
    localparam int NBits = $clog2(MaxN + 1)
) (
    input wire clk_i,
    input wire rst_ni,

    input  wire              start_i,
    input  wire  [NBits-1:0] n_i,
    input  wire  [      1:0] f_sel_i,
    input  wire  [Width-1:0] m_prime_i,
    output logic             busy_o,
    output logic             done_o,
    output logic             error_o,

    output logic             a_en_o,
    output logic [NBits-1:0] a_addr_o,
    input  wire  [Width-1:0] a_rdata_i,

    output logic             b_en_o,
    output logic [NBits-1:0] b_addr_o,
    input  wire  [Width-1:0] b_rdata_i,

    output logic             m_en_o,
    output logic [NBits-1:0] m_addr_o,
    input  wire  [Width-1:0] m_rdata_i,

    output logic             c_en_o,
    output logic [NBits-1:0] c_raddr_o,
    input  wire  [Width-1:0] c_rdata_i,
    output logic             c_we_o,
    output logic [NBits-1:0] c_waddr_o,
    output logic [Width-1:0] c_wdata_o
);
  if (Width < 2) begin : g_bad_width
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "Width must be at least 2");
`else
    $error("Width must be at least 2");
`endif
  end

  logic [NBits-1:0] i;
  logic [Width-1:0] m_prime_q, u_q;
  logic [Width:0] carry_d, carry_q;
  logic integer_q, ntru_q, have_ab_q, have_m_q, have_c_q, quotient, load_u, finish;

  ringmill_handshake #(
      .MaxN(MaxN)
  ) u_handshake (
      .clk_i,
      .rst_ni,
      .start_i,
      .n_i,
      .mode_ok_i(!f_sel_i[1] || Ntru && f_sel_i[0]),
      .finish_i (finish),
      .busy_o,
      .done_o,
      .error_o
  );

  ringmill_unified_sequencer #(
      .NBits(NBits)
  ) u_sequencer (
      .clk_i,
      .busy_i      (busy_o),
      .n_i,
      .i_o         (i),
      .j_o         (b_addr_o),
      .read_ab_o   (a_en_o),
      .read_m_o    (m_en_o),
      .read_c_o    (c_en_o),
      .quotient_o  (quotient),
      .load_u_o    (load_u),
      .write_o     (c_we_o),
      .write_addr_o(c_waddr_o),
      .finish_o    (finish)
  );

  assign a_addr_o  = i;
  assign b_en_o    = a_en_o;
  assign m_addr_o  = i;
  assign c_raddr_o = i;

  // Every step is the same sum, in which a word that was not read counts as zero.
  ringmill_dual_field_mac #(
      .Width(Width)
  ) u_mac (
      .integer_i(integer_q),
      .a_i      ({Width{have_ab_q}} & a_rdata_i),
      .b_i      (b_rdata_i),
      .m_i      ({Width{have_m_q}} & m_rdata_i | {Width{quotient}} & m_prime_q),
      .u_i      (u_q),
      .c_i      ({Width{have_c_q}} & c_rdata_i),
      .carry_i  (carry_q),
      .sum_o    ({carry_d, c_wdata_o})
  );

  always_ff @(posedge clk_i) begin
    have_ab_q <= a_en_o;
    have_m_q  <= m_en_o;
    have_c_q  <= c_en_o;

    // Only a Word step carries into the next. NTRU's coefficients never do, and that is all that
    // sets it apart from GF(p).
    carry_q   <= have_m_q && !ntru_q ? carry_d : '0;

    if (!busy_o) begin
      integer_q <= f_sel_i[0];
      ntru_q    <= Ntru && f_sel_i[1];
      m_prime_q <= m_prime_i;
      u_q       <= '0;
    end else if (load_u) begin
      u_q <= c_wdata_o;
    end
  end
endmodule

`default_nettype wire
