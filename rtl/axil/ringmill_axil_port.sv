`default_nettype none

// An AXI4-Lite subordinate with 32-bit data. It turns each transaction into a one-cycle request.
//
// Each request channel has a register of its own, so the address and the data of a write may come
// in either order. Reads and writes do not wait for each other. No AXI output depends on an input
// within a cycle. Without stalls, a write takes two cycles and a read three.
module ringmill_axil_port #(
    parameter int AddrBits = 16
) (
    input wire clk_i,
    input wire rst_ni,

    input  wire                 awvalid_i,
    output logic                awready_o,
    input  wire  [AddrBits-1:0] awaddr_i,
    input  wire                 wvalid_i,
    output logic                wready_o,
    input  wire  [        31:0] wdata_i,
    input  wire  [         3:0] wstrb_i,
    output logic                bvalid_o,
    input  wire                 bready_i,
    output logic [         1:0] bresp_o,
    input  wire                 arvalid_i,
    output logic                arready_o,
    input  wire  [AddrBits-1:0] araddr_i,
    output logic                rvalid_o,
    input  wire                 rready_i,
    output logic [        31:0] rdata_o,   // zero, unless it is valid and the response is OKAY
    output logic [         1:0] rresp_o,

    output logic                write_o,
    output logic [AddrBits-1:0] write_addr_o,
    output logic [        31:0] write_data_o,
    output logic [         3:0] write_strobes_o,
    input  wire                 write_ok_i,       // in the cycle of write_o

    output logic                read_o,
    output logic [AddrBits-1:0] read_addr_o,
    input  wire                 read_ok_i,    // in the cycle of read_o
    input  wire  [        31:0] read_data_i   // in the cycle after
);
  localparam logic [1:0] Okay = 2'b00, SlvErr = 2'b10;

  logic reading_q;

  // A channel's register is full while its ready signal is low.
  assign write_o = !awready_o && !wready_o && !bvalid_o;
  assign read_o  = !arready_o && !reading_q && !rvalid_o;

  always_ff @(posedge clk_i) begin
    if (awvalid_i && awready_o) write_addr_o <= awaddr_i;
    if (wvalid_i && wready_o) {write_data_o, write_strobes_o} <= {wdata_i, wstrb_i};
    if (arvalid_i && arready_o) read_addr_o <= araddr_i;

    awready_o <= awready_o ? !awvalid_i : write_o;
    wready_o  <= wready_o ? !wvalid_i : write_o;
    bvalid_o  <= bvalid_o ? !bready_i : write_o;
    if (write_o) bresp_o <= write_ok_i ? Okay : SlvErr;

    arready_o <= arready_o ? !arvalid_i : read_o;
    reading_q <= read_o;
    rvalid_o  <= rvalid_o ? !rready_i : reading_q;
    if (read_o) rresp_o <= read_ok_i ? Okay : SlvErr;
    if (reading_q && rresp_o == Okay) rdata_o <= read_data_i;

    // Data may be secret, so it does not outlast its transaction.
    if (!rst_ni || write_o) write_data_o <= '0;
    if (!rst_ni || rvalid_o && rready_i) rdata_o <= '0;

    if (!rst_ni) begin
      {awready_o, wready_o, arready_o} <= '1;
      {bvalid_o, rvalid_o, reading_q}  <= '0;
      {bresp_o, rresp_o}               <= {Okay, Okay};
    end
  end
endmodule

`default_nettype wire
