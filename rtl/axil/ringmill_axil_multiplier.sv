`default_nettype none

// Either multiplier with its memories, behind an AXI4-Lite port. rtl/README.md has the register map.
// The bus signals have the specification's names, after the prefix s_axi_.
module ringmill_axil_multiplier #(
    // FuseSoC sets the one-bit parameters with 32-bit constants.
    // verilator lint_off WIDTH
    parameter bit Unified = 1'b0,  // the unified multiplier, in place of the NTRU multiplier
    parameter int MaxN    = 503,
    parameter int Width   = 8,
    parameter int Units   = 10,    // Units, Ling and Mod3 are for the NTRU multiplier
    parameter bit Ling    = 1'b0,
    parameter bit Mod3    = 1'b1,
    parameter bit Ntru    = 1'b1   // for the unified multiplier
    // verilator lint_on WIDTH
) (
    input  wire  clk_i,
    input  wire  rst_ni,
    output logic irq_o,

    input  wire         s_axi_awvalid,
    output logic        s_axi_awready,
    input  wire  [15:0] s_axi_awaddr,
    input  wire  [ 2:0] s_axi_awprot,
    input  wire         s_axi_wvalid,
    output logic        s_axi_wready,
    input  wire  [31:0] s_axi_wdata,
    input  wire  [ 3:0] s_axi_wstrb,
    output logic        s_axi_bvalid,
    input  wire         s_axi_bready,
    output logic [ 1:0] s_axi_bresp,
    input  wire         s_axi_arvalid,
    output logic        s_axi_arready,
    input  wire  [15:0] s_axi_araddr,
    input  wire  [ 2:0] s_axi_arprot,
    output logic        s_axi_rvalid,
    input  wire         s_axi_rready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp
);
  if (MaxN < 1 || MaxN > 2047) begin : g_bad_max_n
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "MaxN must be from 1 to 2047");
`else
    $error("MaxN must be from 1 to 2047");
`endif
  end
  if (Width > 32) begin : g_bad_width
`ifdef __ICARUS__  // version 11 has no elaboration tasks
    initial $fatal(1, "Width must be at most 32");
`else
    $error("Width must be at most 32");
`endif
  end

  localparam int NBits = $clog2(MaxN + 1);
  localparam int Bytes = (Width + 7) / 8;
  localparam int BWidth = Unified ? Width : 2;
  localparam int BBytes = (BWidth + 7) / 8;

  logic write, write_ok, read, read_ok, write_a, write_b, write_m, read_c, wipe;
  logic [13:0] write_addr, read_addr;
  logic [31:0] write_data, read_data;
  logic [3:0] write_strobes;

  logic start, busy, done, error, a_en, b_en, m_en, c_en, c_we;
  logic [1:0] mode;
  logic [NBits-1:0] n, wipe_addr, a_addr, b_addr, m_addr, c_raddr, c_waddr;
  logic [Width-1:0] m_prime, a_rdata, m_rdata, c_rdata, c_wdata;
  logic [BWidth-1:0] b_rdata;

  // The strobes say which bytes are written, and a read returns the whole word.
  logic unused_bus;
  assign unused_bus = ^{s_axi_awaddr[1:0], s_axi_araddr[1:0], s_axi_awprot, s_axi_arprot};

  ringmill_axil_port #(
      .AddrBits(14)
  ) u_port (
      .clk_i,
      .rst_ni,
      .awvalid_i      (s_axi_awvalid),
      .awready_o      (s_axi_awready),
      .awaddr_i       (s_axi_awaddr[15:2]),
      .wvalid_i       (s_axi_wvalid),
      .wready_o       (s_axi_wready),
      .wdata_i        (s_axi_wdata),
      .wstrb_i        (s_axi_wstrb),
      .bvalid_o       (s_axi_bvalid),
      .bready_i       (s_axi_bready),
      .bresp_o        (s_axi_bresp),
      .arvalid_i      (s_axi_arvalid),
      .arready_o      (s_axi_arready),
      .araddr_i       (s_axi_araddr[15:2]),
      .rvalid_o       (s_axi_rvalid),
      .rready_i       (s_axi_rready),
      .rdata_o        (s_axi_rdata),
      .rresp_o        (s_axi_rresp),
      .write_o        (write),
      .write_addr_o   (write_addr),
      .write_data_o   (write_data),
      .write_strobes_o(write_strobes),
      .write_ok_i     (write_ok),
      .read_o         (read),
      .read_addr_o    (read_addr),
      .read_ok_i      (read_ok),
      .read_data_i    (read_data)
  );

  ringmill_register_map #(
      .Unified  (Unified),
      .Units    (Units),
      .MaxN     (MaxN),
      .Width    (Width),
      .ExtraMode(Unified ? Ntru : Mod3)
  ) u_map (
      .clk_i,
      .rst_ni,
      .irq_o,
      .write_i        (write),
      .write_addr_i   (write_addr),
      .write_data_i   (write_data),
      .write_strobes_i(write_strobes),
      .write_ok_o     (write_ok),
      .read_i         (read),
      .read_addr_i    (read_addr),
      .read_ok_o      (read_ok),
      .read_data_o    (read_data),
      .start_o        (start),
      .n_o            (n),
      .mode_o         (mode),
      .m_prime_o      (m_prime),
      .done_i         (done),
      .error_i        (error),
      .write_a_o      (write_a),
      .write_b_o      (write_b),
      .write_m_o      (write_m),
      .read_c_o       (read_c),
      .c_rdata_i      (c_rdata),
      .wipe_o         (wipe),
      .wipe_addr_o    (wipe_addr)
  );

  ringmill_ram #(
      .Words(MaxN),
      .Width(Width),
      .NBits(NBits)
  ) u_a (
      .clk_i,
      .wipe_i     (wipe),
      .wipe_addr_i(wipe_addr),
      .we_i       (Bytes'({4{write_a}} & write_strobes)),
      .waddr_i    (write_addr[NBits-1:0]),
      .wdata_i    (Width'(write_data)),
      .en_i       (a_en),
      .raddr_i    (a_addr),
      .rdata_o    (a_rdata)
  );

  ringmill_ram #(
      .Words(MaxN),
      .Width(BWidth),
      .NBits(NBits)
  ) u_b (
      .clk_i,
      .wipe_i     (wipe),
      .wipe_addr_i(wipe_addr),
      .we_i       (BBytes'({4{write_b}} & write_strobes)),
      .waddr_i    (write_addr[NBits-1:0]),
      .wdata_i    (BWidth'(write_data)),
      .en_i       (b_en),
      .raddr_i    (b_addr),
      .rdata_o    (b_rdata)
  );

  // The NTRU multiplier does not read m, so with that core synthesis removes it.
  ringmill_ram #(
      .Words(MaxN + 1),
      .Width(Width),
      .NBits(NBits)
  ) u_m (
      .clk_i,
      .wipe_i     (wipe),
      .wipe_addr_i(wipe_addr),
      .we_i       (Bytes'({4{write_m}} & write_strobes)),
      .waddr_i    (write_addr[NBits-1:0]),
      .wdata_i    (Width'(write_data)),
      .en_i       (m_en),
      .raddr_i    (m_addr),
      .rdata_o    (m_rdata)
  );

  ringmill_ram #(
      .Words(Unified ? MaxN + 1 : MaxN),
      .Width(Width),
      .NBits(NBits)
  ) u_c (
      .clk_i,
      .wipe_i     (wipe),
      .wipe_addr_i(wipe_addr),
      .we_i       ({Bytes{c_we}}),
      .waddr_i    (c_waddr),
      .wdata_i    (c_wdata),
      .en_i       (c_en || read_c),
      .raddr_i    (busy ? c_raddr : read_addr[NBits-1:0]),
      .rdata_o    (c_rdata)
  );

  if (Unified) begin : g_unified
    ringmill_unified_multiplier #(
        .MaxN (MaxN),
        .Width(Width),
        .Ntru (Ntru)
    ) u_core (
        .clk_i,
        .rst_ni,
        .start_i  (start),
        .n_i      (n),
        .f_sel_i  (mode),
        .m_prime_i(m_prime),
        .busy_o   (busy),
        .done_o   (done),
        .error_o  (error),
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
        .c_rdata_i(c_rdata),
        .c_we_o   (c_we),
        .c_waddr_o(c_waddr),
        .c_wdata_o(c_wdata)
    );
  end else begin : g_ntru
    logic unused_by_ntru;

    assign unused_by_ntru = ^{mode[1], m_prime, m_rdata};
    assign m_en           = 1'b0;
    assign m_addr         = '0;
    assign c_en           = 1'b0;
    assign c_raddr        = read_addr[NBits-1:0];

    ringmill_ntru_multiplier #(
        .Units(Units),
        .MaxN (MaxN),
        .Width(Width),
        .Ling (Ling),
        .Mod3 (Mod3)
    ) u_core (
        .clk_i,
        .rst_ni,
        .start_i  (start),
        .n_i      (n),
        .mod3_i   (mode[0]),
        .busy_o   (busy),
        .done_o   (done),
        .error_o  (error),
        .a_en_o   (a_en),
        .a_addr_o (a_addr),
        .a_rdata_i(a_rdata),
        .b_en_o   (b_en),
        .b_addr_o (b_addr),
        .b_rdata_i(b_rdata),
        .c_we_o   (c_we),
        .c_addr_o (c_waddr),
        .c_wdata_o(c_wdata)
    );
  end
endmodule

`default_nettype wire
