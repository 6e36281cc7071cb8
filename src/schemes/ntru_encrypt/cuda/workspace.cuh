// The shared memory of a warp in the three CUDA kernels.
//
// Each lane owns one item at a time, and does its hashing and sampling alone, in its LaneColumn.
// For the products the whole warp works on one owner's item after another, with one A operand and
// one B operand (ring/mod2048/warp_product.cuh). This file moves polynomials between the columns,
// those operands and global memory.
//
// CT: when all lanes read one owner's column they conflict in its bank, but by the same amount for
// any data.
#pragma once

#include "ring/mod2048/warp_packing.cuh"
#include "ring/mod2048/warp_product.cuh"
#include "schemes/ntru_encrypt/cuda/sampling.cuh"

namespace ringmill::ntru_encrypt {

using mod2048::for_each_vec;
using mod2048::kPairMask;
using mod2048::SharedOffset;
using warp::Vec16;

// The coefficients that the trits 1 and 2 become, in each of the two forms of an operand.
struct TritEncoding {
  RINGMILL_DEVICE static TritEncoding integer() { return {1, mod2048::kMask}; }
  RINGMILL_DEVICE static TritEncoding fp16() { return {0x4000, 0xc000}; }  // 2.0 and -2.0

  uint32_t plus, minus;
};

// Turns eight trits, given in 16 bits, into eight coefficients.
RINGMILL_DEVICE Vec16 trits_to_vec(uint32_t eight, TritEncoding encoding) {
  // In `both`, each trit has its successor 16 bits above it.
  const uint32_t both = eight * ((1 << 18) + 1);
  Vec16 vec;
  RINGMILL_UNROLL
  for (int j = 0; j < 4; ++j) {
    const uint32_t pair = both >> (14 - 4 * j);
    vec.words[j] = (pair & 0x10001) * encoding.plus + (pair >> 1 & 0x10001) * encoding.minus;
  }
  return vec;
}

// Adds eight trits to eight coefficients in integer form, modulo 2048.
RINGMILL_DEVICE Vec16 add_trits(Vec16 vec, uint32_t eight) {
  const Vec16 added = trits_to_vec(eight, TritEncoding::integer());
  RINGMILL_UNROLL
  for (int j = 0; j < 4; ++j) vec.words[j] = (vec.words[j] + added.words[j]) & kPairMask;
  return vec;
}

// Packs eight coefficients modulo 4 into 16 bits, the first on top.
RINGMILL_DEVICE uint32_t pack_mod_4(const Vec16& vec) {
  uint32_t both = 0;
  RINGMILL_UNROLL
  for (const uint32_t pair : vec.words) both = 16 * both + (pair & 0x30003);
  return ((both << 2) | (both >> 16)) & 0xffff;
}

class Workspace {
 public:
  // Lays out the operands, `polys` further polynomials, and a column of table_words for each lane.
  Workspace(const Params& p, int table_words, int polys) : n_(p.n) {
    const auto allocate = [this](int bytes) { return SharedOffset{(size_ += bytes) - bytes}; };
    allocate(mod2048::kMarginBytes);
    a_operand = allocate(mod2048::poly_bytes(p.n));
    b_operand = allocate(mod2048::b_operand_bytes(p.n));
    factor_operand_ = allocate(p.fr_space.factors > 1 ? mod2048::b_operand_bytes(p.n) : 0);
    polys_ = allocate(polys * mod2048::poly_bytes(p.n));
    table_ = allocate(128 * table_words);
  }

  // The words that a column needs for encryption and decryption: the longest seed in whole hash
  // blocks, or the factors of a polynomial and a spare word.
  static int sves_words(const Params& p) {
    const int longest_seed = std::max(p.bpgm_seed_size(p.max_message_size()), p.mgf_seed_size());
    return std::max(16 * sha::blocks_for(longest_seed), p.fr_space.factors * p.trit_words() + 1);
  }

  uint32_t size() const { return size_; }

  RINGMILL_DEVICE LaneColumn column(int owner) const { return {table_.as<uint32_t>(), owner}; }
  RINGMILL_DEVICE Vec16& a_vec(int index) const { return a_operand.as<Vec16>()[index]; }
  RINGMILL_DEVICE int16_t* poly(int index) const {
    return polys_.as<int16_t>() + index * (mod2048::poly_bytes(n_) / 2);
  }
  RINGMILL_DEVICE mod2048::WarpRing ring() const { return {n_, a_operand, b_operand}; }

  // Every member function from here on is collective.

  RINGMILL_DEVICE void unpack_into_a(const uint8_t* packed) const {
    const mod2048::PackedElement element(packed, n_);
    for_each_vec(n_, [&](int i, int g) { a_vec(g) = element[i]; });
  }

  RINGMILL_DEVICE void pack_from_a(uint8_t* packed) const {
    mod2048::write_packed(packed, a_operand.as<uint16_t>(), n_);
  }

  RINGMILL_DEVICE void copy_a_to_b() const { mod2048::make_b_operand(b_operand, a_operand, n_); }

  // A = A B, in integer form.
  RINGMILL_DEVICE void multiply() const { mod2048::multiply(a_operand, a_operand, b_operand, n_); }

  // Makes h the B operand, unless it is already. `key_in_b` remembers which key is there.
  RINGMILL_DEVICE void load_h_into_b(const uint8_t* packed, const uint8_t*& key_in_b) const {
    if (packed == key_in_b) return;
    unpack_into_a(packed);
    copy_a_to_b();
    key_in_b = packed;
  }

  // Sets A to the polynomial in an owner's column, in integer form. Three factors are multiplied
  // out, as a1 a2 + a3. B is left as it is.
  RINGMILL_DEVICE void load_a(LaneColumn from, int factors) const {
    const int words = ceil_div(n_, 16);
    load_trits(from, TritEncoding::integer());
    if (factors == 1) return;
    mod2048::make_b_operand(factor_operand_, a_operand, n_);
    load_trits(from.from(words), TritEncoding::fp16());
    mod2048::multiply(a_operand, a_operand, factor_operand_, n_);
    for_each_vec(n_, [&](int /*i*/, int g) {
      a_vec(g) = add_trits(a_vec(g), from.from(2 * words).half(g));
    });
  }

  // The same in fp16 form.
  RINGMILL_DEVICE void load_a_fp16(LaneColumn from, int factors) const {
    if (factors == 1) return load_trits(from, TritEncoding::fp16());
    load_a(from, factors);
    convert_a_to_fp16();
  }

  RINGMILL_DEVICE void convert_a_to_fp16() const {
    ring().map(a_operand.as<int16_t>(), a_operand.as<int16_t>(),
               [](uint32_t pair) { return mod2048::pair_to_fp16(pair); });
  }

  // A = constant + 3 A, in integer form.
  RINGMILL_DEVICE void triple_a(uint32_t constant) const {
    for_each_vec(n_, [&](int /*i*/, int g) {
      Vec16 vec = a_vec(g);
      RINGMILL_UNROLL
      for (int j = 0; j < 4; ++j)
        vec.words[j] = (3 * vec.words[j] + (g + j == 0 ? constant : 0)) & kPairMask;
      a_vec(g) = vec;
    });
  }

  SharedOffset a_operand = {}, b_operand = {};

 private:
  RINGMILL_DEVICE void load_trits(LaneColumn from, TritEncoding encoding) const {
    uint32_t eights[mod2048::kVecsPerLane] = {};
    for_each_vec(n_, [&](int i, int g) { eights[i] = from.half(g); });
    for_each_vec(n_, [&](int i, int g) { a_vec(g) = trits_to_vec(eights[i], encoding); });
  }

  int n_;
  uint32_t size_ = 0;
  SharedOffset factor_operand_ = {}, polys_ = {}, table_ = {};
};

// The members that each of the three kernels has. warp::launch fills in the schedule.
struct KernelArguments {
  Params p;
  Job job;
  Workspace workspace;
  warp::Schedule schedule = {};
};

}  // namespace ringmill::ntru_encrypt
