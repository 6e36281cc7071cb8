`default_nettype none

// The NTRU multiplier with its memories, as the benches simulate it and the report places it.
module ntru_harness #(
    parameter  int Units = 10,
    parameter  int MaxN  = 503,
    parameter  int Width = 8,
    parameter  bit Ling  = 1'b0,
    parameter  bit Mod3  = 1'b1,
    localparam int NBits = $clog2(MaxN + 1)
) (
    input wire clk_i,
    input wire rst_ni,

    input  wire              start_i,
    input  wire  [NBits-1:0] n_i,
    input  wire              mod3_i,
    output logic             busy_o,
    output logic             done_o,
    output logic             error_o,

    // While the core is idle, the host writes the operands and reads the result.
    input  wire              host_we_i,
    input  wire  [NBits-1:0] host_addr_i,
    input  wire  [Width-1:0] host_a_i,
    input  wire  [      1:0] host_b_i,
    output logic [Width-1:0] host_c_o
);
  logic clk, a_en, b_en, c_we;
  logic [NBits-1:0] a_addr, b_addr, c_addr;
  logic [Width-1:0] a_rdata, c_wdata;
  logic [1:0] b_rdata;

  harness_clock u_clock (
      .pin_i(clk_i),
      .clk_o(clk)
  );

  ringmill_ntru_multiplier #(
      .Units(Units),
      .MaxN (MaxN),
      .Width(Width),
      .Ling (Ling),
      .Mod3 (Mod3)
  ) u_core (
      .clk_i    (clk),
      .rst_ni,
      .start_i,
      .n_i,
      .mod3_i,
      .busy_o,
      .done_o,
      .error_o,
      .a_en_o   (a_en),
      .a_addr_o (a_addr),
      .a_rdata_i(a_rdata),
      .b_en_o   (b_en),
      .b_addr_o (b_addr),
      .b_rdata_i(b_rdata),
      .c_we_o   (c_we),
      .c_addr_o (c_addr),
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
      .Width(2),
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
  ) u_c (
      .clk_i  (clk),
      .we_i   (c_we),
      .waddr_i(c_addr),
      .wdata_i(c_wdata),
      .en_i   (!busy_o),
      .raddr_i(host_addr_i),
      .rdata_o(host_c_o)
  );
endmodule

`default_nettype wire
