`default_nettype none

// The loops of O'Rourke's Algorithm 13. For each word b[j] it takes N + 4 steps, one a cycle:
//
//   Low        u      = a[0] b[j] + c[0]                   low word only
//   Quotient   u      = m' u                               low word only
//   Word i     c[i-1] = a[i] b[j] + m[i] u + c[i] + carry  for i = 0..N; for i = 0 it is zero
//   Top        c[N]   = carry
//
// A step's reads go out in one cycle, and it executes in the next. a[N] is never read, nor is c
// while j = 0: both count as zero. A word of c is never read in the cycle that writes it.
module ringmill_unified_sequencer #(
    parameter int NBits = 10
) (
    input wire             clk_i,
    input wire             busy_i,
    input wire [NBits-1:0] n_i,     // sampled while busy_i is low

    // The step that reads.
    output logic [NBits-1:0] i_o,
    output logic [NBits-1:0] j_o,
    output logic             read_ab_o,
    output logic             read_m_o,
    output logic             read_c_o,

    // The step that executes.
    output logic             quotient_o,
    output logic             load_u_o,
    output logic             write_o,
    output logic [NBits-1:0] write_addr_o,
    output logic             finish_o
);
  typedef enum logic [2:0] {
    Low,
    Quotient,
    Word,
    Top,
    Drain
  } step_e;

  step_e step_q;
  logic [NBits-1:0] n_q, next_j;
  logic write_q;

  assign next_j    = j_o + 1'b1;
  assign read_m_o  = busy_i && step_q == Word;
  assign read_ab_o = busy_i && step_q == Low || read_m_o && i_o != n_q;
  assign read_c_o  = busy_i && (step_q == Low || step_q == Word) && j_o != '0;
  assign write_o   = busy_i && write_q;
  assign finish_o  = step_q == Drain;

  always_ff @(posedge clk_i) begin
    if (!busy_i) begin
      step_q <= Low;
      n_q    <= n_i;
      i_o    <= '0;
      j_o    <= '0;
    end else begin
      case (step_q)
        Low:      step_q <= Quotient;
        Quotient: step_q <= Word;
        Word: begin
          i_o <= i_o == n_q ? '0 : i_o + 1'b1;
          if (i_o == n_q) step_q <= Top;
        end
        Top: begin
          j_o <= next_j;
          if (next_j == n_q) step_q <= Drain;
          else step_q <= Low;
        end
        default:  ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    quotient_o <= busy_i && step_q == Quotient;
    load_u_o   <= busy_i && (step_q == Low || step_q == Quotient);
    write_q    <= busy_i && step_q == Top || read_m_o && i_o != '0;

    // A pass writes its N + 1 words in consecutive cycles.
    write_addr_o <= write_o ? write_addr_o + 1'b1 : '0;
  end
endmodule

`default_nettype wire
