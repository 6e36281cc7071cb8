`default_nettype none

// The unified multiplier with its memories, as the benches simulate it and the report places it.
module unified_harness #(
    parameter  int MaxN  = 503,
    parameter  int Width = 8,
    parameter  bit Ntru  = 1'b1,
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

    // While the core is idle, the host writes the operands and reads the result.
    input  wire              host_we_i,
    input  wire  [NBits-1:0] host_addr_i,
    input  wire  [Width-1:0] host_a_i,
    input  wire  [Width-1:0] host_b_i,
    input  wire  [Width-1:0] host_m_i,
    output logic [Width-1:0] host_c_o
);
  logic clk, a_en, b_en, m_en, c_en, c_we;
  logic [NBits-1:0] a_addr, b_addr, m_addr, c_raddr, c_waddr;
  logic [Width-1:0] a_rdata, b_rdata, m_rdata, c_wdata;

  harness_clock u_clock (
      .pin_i(clk_i),
      .clk_o(clk)
  );

  ringmill_unified_multiplier #(
      .MaxN (MaxN),
      .Width(Width),
      .Ntru (Ntru)
  ) u_core (
      .clk_i    (clk),
      .rst_ni,
      .start_i,
      .n_i,
      .f_sel_i,
      .m_prime_i,
      .busy_o,
      .done_o,
      .error_o,
      .a_en_o   (a_en),
      .a_addr_o (a_addr),
      .a_rdata_i(a_rdata),
      .b_en_o   (b_en),
      .b_addr_o (b_addr),
      .b_rdata_i(b_rdata),
      .m_en_o   (m_en),
      .m_addr_o (m_addr),
      .m_rdata_i(m_rdata),
      .c_en_o   (c_en),
      .c_raddr_o(c_raddr),
      .c_rdata_i(host_c_o),
      .c_we_o   (c_we),
      .c_waddr_o(c_waddr),
      .c_wdata_o(c_wdata)
  );

  harness_ram #(
      .Width(Width),
      .NBits(NBits)
  ) u_a (
      .clk_i  (clk),
      .we_i   (host_we_i),
      .waddr_i(host_addr_i),
      .wdata_i(host_a_i),
      .en_i   (a_en),
      .raddr_i(a_addr),
      .rdata_o(a_rdata)
  );

  harness_ram #(
      .Width(Width),
      .NBits(NBits)
  ) u_b (
      .clk_i  (clk),
      .we_i   (host_we_i),
      .waddr_i(host_addr_i),
      .wdata_i(host_b_i),
      .en_i   (b_en),
      .raddr_i(b_addr),
      .rdata_o(b_rdata)
  );

  harness_ram #(
      .Width(Width),
      .NBits(NBits)
  ) u_m (
      .clk_i  (clk),
      .we_i   (host_we_i),
      .waddr_i(host_addr_i),
      .wdata_i(host_m_i),
      .en_i   (m_en),
      .raddr_i(m_addr),
      .rdata_o(m_rdata)
  );

  harness_ram #(
      .Width(Width),
      .NBits(NBits)
  ) u_c (
      .clk_i  (clk),
      .we_i   (c_we),
      .waddr_i(c_waddr),
      .wdata_i(c_wdata),
      .en_i   (c_en || !busy_o),
      .raddr_i(busy_o ? c_raddr : host_addr_i),
      .rdata_o(host_c_o)
  );
endmodule

`default_nettype wire
