`default_nettype none

// The registers of ringmill_axil_multiplier, and the rules for access to its memories, as
// rtl/README.md lists them. A request that is refused changes nothing. Whether a request is
// refused never depends on an operand.
module ringmill_register_map #(
    parameter  bit Unified   = 1'b0,
    parameter  int Units     = 10,
    parameter  int MaxN      = 503,
    parameter  int Width     = 8,
    parameter  bit ExtraMode = 1'b1,  // the core has its modulo-3 or NTRU mode
    localparam int NBits     = $clog2(MaxN + 1)
) (
    input  wire  clk_i,
    input  wire  rst_ni,
    output logic irq_o,

    // The requests of ringmill_axil_port, with the addresses of 32-bit words.
    input  wire         write_i,
    input  wire  [13:0] write_addr_i,
    input  wire  [31:0] write_data_i,
    input  wire  [ 3:0] write_strobes_i,
    output logic        write_ok_o,
    input  wire         read_i,
    input  wire  [13:0] read_addr_i,
    output logic        read_ok_o,
    output logic [31:0] read_data_o,

    // The core.
    output logic             start_o,
    output logic [NBits-1:0] n_o,
    output logic [      1:0] mode_o,
    output logic [Width-1:0] m_prime_o,
    input  wire              done_i,
    input  wire              error_i,

    // The memories.
    output logic             write_a_o,
    output logic             write_b_o,
    output logic             write_m_o,
    output logic             read_c_o,
    input  wire  [Width-1:0] c_rdata_i,
    output logic             wipe_o,
    output logic [NBits-1:0] wipe_addr_o
);
  // The top three bits of an address select the registers or a memory, and the rest is an index.
  localparam logic [2:0] MemoryA = 3'd1, MemoryB = 3'd2, MemoryM = 3'd3, MemoryC = 3'd4;
  localparam logic [13:0] RegId = 14'd0, RegConfig = 14'd1, RegUnits = 14'd2, RegN = 14'd3;
  localparam logic [13:0] RegMode = 14'd4, RegMPrime = 14'd5, RegCommand = 14'd6;
  localparam logic [13:0] RegStatus = 14'd7, RegIrqEnable = 14'd8;
  localparam logic [1:0] Start = 2'd1, Wipe = 2'd2;
  localparam logic [31:0] Id = Unified ? "RMU1" : "RMN1";
  localparam int CWords = Unified ? MaxN + 1 : MaxN;

  function automatic logic in_memory(input logic [13:0] addr, input logic [2:0] memory,
                                     input int words);
    in_memory = addr[13:11] == memory && 32'(addr[10:0]) < words;
  endfunction

  logic [31:0] n_q, register_d, register_q, mask, bits;
  logic [1:0] command;
  logic running_q, done_q, error_q, irq_enable_q, from_c_q;
  logic busy, to_a, to_b, to_m, from_c, readable, writable, write, start, wipe;

  assign busy  = running_q || wipe_o;
  assign irq_o = done_q && irq_enable_q;

  // The core refuses N = 0. That stands in for a request that does not fit its inputs.
  assign n_o   = n_q >> NBits == 0 && (Unified || !mode_o[1]) ? n_q[NBits-1:0] : '0;

  // Writes.
  for (genvar i = 0; i < 4; i++) begin : g_mask
    assign mask[8*i+:8] = {8{write_strobes_i[i]}};
  end

  assign bits    = write_data_i & mask;
  assign command = bits[1:0];
  assign to_a    = !busy && in_memory(write_addr_i, MemoryA, MaxN);
  assign to_b    = !busy && in_memory(write_addr_i, MemoryB, MaxN);
  assign to_m    = !busy && Unified && in_memory(write_addr_i, MemoryM, MaxN + 1);

  always_comb begin
    case (write_addr_i)
      RegN, RegMode, RegStatus, RegIrqEnable: writable = 1'b1;
      RegMPrime:                              writable = Unified;
      RegCommand:                             writable = !busy && command != (Start | Wipe);
      default:                                writable = 1'b0;
    endcase
  end

  assign write_ok_o = writable || to_a || to_b || to_m;
  assign write_a_o  = write_i && to_a;
  assign write_b_o  = write_i && to_b;
  assign write_m_o  = write_i && to_m;
  assign write      = write_i && writable;
  assign start      = write && write_addr_i == RegCommand && command == Start;
  assign wipe       = write && write_addr_i == RegCommand && command == Wipe;

  always_ff @(posedge clk_i) begin
    if (write) begin
      case (write_addr_i)
        RegN:         n_q <= n_q & ~mask | bits;
        RegMode:      if (mask[0]) mode_o <= bits[1:0];
        RegMPrime:    m_prime_o <= m_prime_o & ~mask[Width-1:0] | bits[Width-1:0];
        RegStatus:    if (bits[1]) {done_q, error_q} <= '0;
        RegIrqEnable: if (mask[0]) irq_enable_q <= bits[0];
        default:      ;
      endcase
    end

    // The end of a product overrules a write to STATUS in the same cycle.
    start_o <= start;
    if (start) {running_q, done_q, error_q} <= 3'b100;
    if (done_i) {running_q, done_q, error_q} <= {2'b01, error_i};

    if (wipe_o) begin
      wipe_o      <= wipe_addr_o != NBits'(MaxN);
      wipe_addr_o <= wipe_addr_o + 1'b1;
    end
    if (!rst_ni || wipe) begin
      wipe_o <= 1'b1;
      {wipe_addr_o, m_prime_o, done_q, error_q} <= '0;
    end
    if (!rst_ni) {n_q, mode_o, irq_enable_q, start_o, running_q} <= '0;
  end

  // Reads. The read ports of a, b and m belong to the core, so the bus cannot read them.
  always_comb begin
    readable   = 1'b1;
    register_d = '0;
    case (read_addr_i)
      RegId:        register_d = Id;
      RegConfig:    register_d = {7'b0, ExtraMode, 8'(Width), 16'(MaxN)};
      RegUnits:     register_d = Unified ? 0 : Units;
      RegN:         register_d = n_q;
      RegMode:      register_d = 32'(mode_o);
      RegStatus:    register_d = 32'({error_q, done_q, busy});
      RegIrqEnable: register_d = 32'(irq_enable_q);
      default:      readable = 1'b0;
    endcase
  end

  assign from_c      = !busy && in_memory(read_addr_i, MemoryC, CWords);
  assign read_ok_o   = readable || from_c;
  assign read_c_o    = read_i && from_c;
  assign read_data_o = from_c_q ? 32'(c_rdata_i) : register_q;

  always_ff @(posedge clk_i) begin
    register_q <= register_d;
    from_c_q   <= read_c_o;
  end
endmodule

`default_nettype wire
