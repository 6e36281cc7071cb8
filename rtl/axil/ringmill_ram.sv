`default_nettype none

// A block RAM with a write port, which has an enable for each byte, and a read port. Read data comes
// a cycle after en_i. It is undefined if the same word is written in that cycle.
//
// wipe_i takes over both ports. It zeroes the word at wipe_addr_i, if there is one, and reads word
// 0. So a wipe that counts up from 0 for two cycles or more zeroes the read register too.
module ringmill_ram #(
    parameter  int Words = 503,
    parameter  int Width = 8,
    parameter  int NBits = 9,
    localparam int Bytes = (Width + 7) / 8
) (
    input  wire              clk_i,
    input  wire              wipe_i,
    input  wire  [NBits-1:0] wipe_addr_i,
    input  wire  [Bytes-1:0] we_i,
    input  wire  [NBits-1:0] waddr_i,
    input  wire  [Width-1:0] wdata_i,
    input  wire              en_i,
    input  wire  [NBits-1:0] raddr_i,
    output logic [Width-1:0] rdata_o
);
  localparam int AddrBits = Words > 1 ? $clog2(Words) : 1;

  (* ram_style = "block", no_rw_check *) logic [Width-1:0] words[Words];
  logic [AddrBits-1:0] waddr, raddr;
  logic [Bytes-1:0] we;
  logic [Width-1:0] wdata;
  logic unused_top_bits;  // of the addresses, if Words needs fewer than NBits

  assign we              = wipe_i ? {Bytes{32'(wipe_addr_i) < Words}} : we_i;
  assign waddr           = wipe_i ? wipe_addr_i[AddrBits-1:0] : waddr_i[AddrBits-1:0];
  assign wdata           = wipe_i ? '0 : wdata_i;
  assign raddr           = wipe_i ? '0 : raddr_i[AddrBits-1:0];
  assign unused_top_bits = waddr_i[NBits-1] ^ raddr_i[NBits-1];

  for (genvar low = 0; low < Width; low = low + 8) begin : g_bytes
    localparam int Bits = Width - low < 8 ? Width - low : 8;

    // Not always_ff, which would have to be the only process that writes `words`.
    always @(posedge clk_i) if (we[low/8]) words[waddr][low+:Bits] <= wdata[low+:Bits];
  end

  always_ff @(posedge clk_i) if (wipe_i || en_i) rdata_o <= words[raddr];
endmodule

`default_nettype wire
