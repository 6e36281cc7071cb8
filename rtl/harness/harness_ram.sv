`default_nettype none

// A block RAM with a write port and a read port. In simulation it gives no more than the cores may
// count on, so the data is noise unless the last cycle read; and it keeps a record for the benches.
module harness_ram #(
    parameter int Width = 8,
    parameter int NBits = 9
) (
    input  wire              clk_i,
    input  wire              we_i,
    input  wire  [NBits-1:0] waddr_i,
    input  wire  [Width-1:0] wdata_i,
    input  wire              en_i,
    input  wire  [NBits-1:0] raddr_i,
    output logic [Width-1:0] rdata_o
);
  (* ram_style = "block", no_rw_check *) logic [Width-1:0] words[2**NBits];

  always_ff @(posedge clk_i) begin
    if (we_i) words[waddr_i] <= wdata_i;
    if (en_i) rdata_o <= words[raddr_i];
`ifndef SYNTHESIS
    else rdata_o <= Width'({$urandom, $urandom});
`endif
  end

`ifndef SYNTHESIS
  // The bench zeroes these. A span is the highest address plus one.
  logic [31:0] read_span, write_span, writes, collisions;

  always @(posedge clk_i) begin
    if (en_i && 32'(raddr_i) >= read_span) read_span <= 32'(raddr_i) + 1;
    if (we_i && 32'(waddr_i) >= write_span) write_span <= 32'(waddr_i) + 1;
    if (we_i) writes <= writes + 1;
    if (we_i && en_i && waddr_i == raddr_i) collisions <= collisions + 1;
  end
`endif
endmodule

`default_nettype wire
