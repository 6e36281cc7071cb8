// GLP's verification (Algorithm 6), which accepts only the canonical encoding. Everything that it
// reads is public, so it computes t c as a sum of kWeight shifted copies of t.
//
// The caller could change a signature meanwhile. So z1 is read only once, and the rest is copied.
#pragma once

#include "schemes/glp/work.hpp"

namespace ringmill::glp::inline RINGMILL_TARGET {

class Verify : public WorkBase {
 public:
  // A GPU's team has four warps. Only one of them works on each key, so more would slow a batch
  // with a key for each item. On an H200 they wait for global memory a quarter of the time. The
  // NTTs have a quarter of the instructions, and t c and the check of Compress a fifth each.
  Verify(const Params& params, const Ring& ring, int device) : WorkBase(params, ring, device, 4) {
    config.items_per_team = kItemsPerTeam;
    config.shared_bytes = sizeof(SharedState);
    config.fast_words += 3 * params.n;
    hashes_ = config.allocate(sizeof(sha512::Digest) * config.items_per_team);
    commitments_ = config.allocate(params.commitment_size() * config.items_per_team);
    escape_values_ = config.allocate(sizeof(uint32_t) * params.n * ntt.polys_per_buffer);
    copies_ = config.allocate(copy_size() * config.items_per_team);
    placeholder_ = config.allocate(params.signature_size() + params.public_key_size());
  }

  RINGMILL_KERNEL_FN void operator()(const Job& job, const TeamContext& context) const {
    auto* items = reinterpret_cast<SharedState*>(context.shared)->items;
    auto* hashes = context.at<sha512::Digest>(hashes_);
    const uint8_t* loaded = nullptr;  // the key that load_t last read
    bool reduced = true;
    compute_a_ntt(context);
    for_each_item_range(job, context, [&](uint64_t first, int count) {
      // An argument of the wrong size fails its item, and is replaced by bytes that are safe to
      // read.
      team::each(count, [&](int m) {
        const Row key = job.key(first + m),
                  signature = job.columns[op::verify::kSignature][first + m];
        const bool key_fits = key.size == static_cast<uint64_t>(params.public_key_size());
        const bool signature_fits =
            signature.size == static_cast<uint64_t>(params.signature_size());
        const uint8_t* bytes = signature_fits ? signature.data : context.at<uint8_t>(placeholder_);
        items[m] = {.key = key_fits ? key.data : context.at<uint8_t>(placeholder_),
                    .z1 = bytes + kHashSize,
                    .copy = context.at<uint8_t>(copies_) + m * copy_size(),
                    .violations = !key_fits || !signature_fits ||
                                  job.columns[op::verify::kMessage][first + m].size == kBadSize,
                    .escape_count = 0};
      });
      team::sync();
      for (int m = Copier::index(); m < count; m += Copier::count()) {
        const Item& item = items[m];
        const uint8_t* signature = item.z1 - kHashSize;
        Copier::copy(item.copy, signature, kHashSize);
        Copier::copy(item.copy + kCodesInCopy, signature + params.codes_at(),
                     params.signature_size() - params.codes_at());
      }
      team::sync();
      for_each_group(count, [&](int m, int rows) {
        compute_a_z1(context, items + m, rows);
        for (int begin = 0, end = 0; begin < rows; begin = end) {  // neighbours with the same key
          const uint8_t* key = items[m + begin].key;
          while (end < rows && items[m + end].key == key) ++end;
          if (key != loaded) reduced = load_t(context, loaded = key);
          ntt.for_each_product(product_buffer(context), begin, end,
                               [&](int r, Segment segment, auto product) {
                                 compute_commitment(context, items[m + r], r, segment, product,
                                                    commitment(context, m + r), reduced);
                               });
        }
      });
      // Step 4. The chain's first call asks for the hash, and its second compares that with c.
      sha512::hash_chains(count, [&](int m, int step) -> sha512::Message {
        const Row message = job.columns[op::verify::kMessage][first + m];
        if (step == 0 && !has_filler(items[m], commitment(context, m))) ++items[m].violations;
        if (step == 0 && items[m].violations == 0)
          return {hashes + m,
                  {{commitment(context, m), static_cast<uint64_t>(params.commitment_size())},
                   {message.data, message.size}}};
        uint32_t violations = items[m].violations;
        for (int i = 0; step != 0 && i < kHashSize; ++i)
          violations |= hashes[m].bytes[i] ^ items[m].copy[i];
        give_verdict(job, context, first + m, violations == 0);
        return {};
      });
    });
  }

 private:
  struct Item {
    const uint8_t *key, *z1;
    uint8_t* copy;  // of the signature's hash, and from kCodesInCopy on its codes and escape area
    uint32_t violations;  // the signature is invalid unless this stays zero
    uint32_t escape_count;
  };
  using Copier = Subwarp<4>;
  static constexpr int kCodesInCopy = 32;
  static constexpr int kItemsPerTeam = kOnGpu ? 128 : 16;
  struct SharedState {
    Item items[kItemsPerTeam];
    uint32_t shifts[kMaxGroup][kWeight];  // for a group: each term's offset in key_buffer
    uint32_t unreduced;                   // not zero if a coefficient of t is p or more
  };

  RINGMILL_INLINE int copy_size() const {
    return round_up(kCodesInCopy + params.signature_size() - params.codes_at(), 16);
  }

  RINGMILL_KERNEL_FN const uint8_t* escape_area(const Item& item) const {
    return item.copy + kCodesInCopy + params.n / 4;
  }

  RINGMILL_KERNEL_FN uint8_t* commitment(const TeamContext& context, int m) const {
    return context.at<uint8_t>(commitments_) + m * params.commitment_size();
  }

  // Collective. Writes -t, t and -t end to end to key_buffer. Since x^n = -1, the product of -t
  // with any term of c is then n consecutive words. Returns whether all coefficients of t are below
  // p.
  RINGMILL_KERNEL_FN bool load_t(const TeamContext& context, const uint8_t* key) const {
    const CoefficientParams local = params;
    uint32_t *t_copies = key_buffer(context),
             *unreduced = &reinterpret_cast<SharedState*>(context.shared)->unreduced;
    if (team::is_leader()) *unreduced = 0;
    team::sync();
    Word wrong = {};
    team::each_word(local.n, [&](int i) {
      const Word t = get_bytes(key + i * local.t_size, local.t_size);
      wrong |= t ^ smaller(t, all(local.p - 1));
      put(t_copies + i, local.p - t), put(t_copies + local.n + i, t),
          put(t_copies + 2 * local.n + i, local.p - t);
    });
    team::add_lanes(unreduced, smaller(wrong, all(1)));
    team::sync();
    const bool reduced = *unreduced == 0;
    team::sync();
    return reduced;
  }

  // Collective. Computes a z1 for a group, and decodes its challenges and escapes. It counts a
  // violation if z1 is out of bounds (step 1).
  RINGMILL_KERNEL_FN void compute_a_z1(const TeamContext& context, Item* items, int rows) const {
    const CoefficientParams local = params;
    auto* shifts = reinterpret_cast<SharedState*>(context.shared)->shifts;
    team::each(rows * kWeight, [&](int k) {
      const ChallengeTerm term = challenge_term(local, items[k / kWeight].copy, k % kWeight);
      shifts[k / kWeight][k % kWeight] = (2 - term.negative) * local.n - term.index;
    });
    for (int r = Warp::index(); r < rows; r += Warp::count())
      read_escapes(context.at<uint32_t>(escape_values_) + r * local.n, items[r]);
    ntt.forward_by_segment<Operand::in_place>(
        product_buffer(context), rows, [&](int r, Segment segment, auto set) {
          Word margin = {};
          with_constant<2, 3>(local.z_size, [&, z1 = items[r].z1](auto size) {
            constexpr int kSize = decltype(size)::value;
            segment.for_each(
                [&](Index i) {
                  return get_signed_bytes(z1 + Index{kSize * i.first, kSize * i.offset}, kSize);
                },
                [&](Index i, Word z) { margin |= excess(z, local.z_bound), set(i, z); });
          });
          team::add_lanes(&items[r].violations, margin >> 31);
        });
    ntt.multiply_modulo_q(product_buffer(context), a_ntt(context));
  }

  // For one segment of an item, given product(i) = a z1: computes u = a z1 - t c, decodes z2', and
  // writes the commitment of u + z2'. It counts a violation if z2' is out of bounds (step 1),
  // or if Compress would give another code.
  template <class Product>
  RINGMILL_KERNEL_FN void compute_commitment(const TeamContext& context, Item& item, int row,
                                             Segment segment, Product product, uint8_t* bytes,
                                             bool reduced) const {
    constexpr int kRunWords = 8;
    const CoefficientParams local = params;
    const ShoupConstant one = shoup_one_;
    const uint32_t p = local.p, *t_copies = key_buffer(context),
                   *escape = context.at<uint32_t>(escape_values_) + row * local.n;
    const uint32_t* shifts = reinterpret_cast<SharedState*>(context.shared)->shifts[row];
    const uint8_t* codes = item.copy + kCodesInCopy;
    // How many terms can be added to u before it must be reduced, lest it overflow.
    const int terms_per_reduction = p < UINT32_MAX / (kWeight + 2) ? kWeight : 2;
    Word wrong = all(!reduced), escape_count = {};
    segment.each_run<kRunWords>([&](int i) {
      Word u[kRunWords], code[kRunWords], value[kRunWords];
      team::unrolled<kRunWords>([&](int k, int at) {
        u[k] = product(Index{i, at}), code[k] = get_bit_pairs(codes, i + at),
        value[k] = get(escape + i + at);
      });
      for (int term = 0; term < kWeight;) {
        for (const int end = term + terms_per_reduction; term < end; term += 2) {
          const uint32_t *first = t_copies + shifts[term] + i,
                         *second = t_copies + shifts[term + 1] + i;
          team::unrolled<kRunWords>(
              [&](int k, int at) { u[k] += get(first + at) + get(second + at); });
        }
        team::unrolled<kRunWords>(
            [&](int k, int /*at*/) { u[k] = reduce_once(mul_shoup_lazy(u[k], one, p), p); });
      }
      team::unrolled<kRunWords>([&](int k, int at) {
        const Word z2 = code[k] == all(kEscape) ? value[k]
                                                : (local.z_bound & (0 - (code[k] & 1))) -
                                                      (local.z_bound & (0 - (code[k] >> 1)));
        const Word w = add_mod(u[k], to_residue(local, z2), p);
        wrong |= (compress(local, u[k], w) ^ code[k]) | excess(z2, local.z_bound) >> 31;
        escape_count += code[k] & code[k] >> 1;
        write_commitment(local, bytes, {i, at}, w);
      });
    });
    team::add_lanes(&item.violations, wrong), team::add_lanes(&item.escape_count, escape_count);
  }

  // Collective in a Warp. Writes the values of the escape area to their coefficients of z2. Escapes
  // beyond max_escapes are left unset, and has_filler rejects them.
  RINGMILL_KERNEL_FN void read_escapes(uint32_t* z2, const Item& item) const {
    const auto* codes = reinterpret_cast<const uint32_t*>(item.copy + kCodesInCopy);
    const uint8_t* area = escape_area(item);
    const auto escapes_from = [&](int i) { return escape_bits(codes[i]); };
    team::each_with_prefix_sum(
        params.n / 16, [&](int i) { return popcount(escapes_from(i)); },
        [&](int i, uint32_t rank) {
          for (uint32_t k = 0, left = escapes_from(i); left != 0; ++k, left >>= 2) {
            if ((left & 1) == 0 || rank >= static_cast<uint32_t>(params.max_escapes)) continue;
            const uint8_t* bytes = area + params.z_size * rank++;
            uint32_t value = 0 - static_cast<uint32_t>(bytes[params.z_size - 1] >> 7);
            for (int b = params.z_size - 1; b >= 0; --b) value = value << 8 | bytes[b];
            z2[16 * i + k] = value;
          }
        });
  }

  // Whether the escapes fit their area, and the rest of it is the right filler.
  RINGMILL_KERNEL_FN bool has_filler(const Item& item, const uint8_t* commitment) const {
    const int area = params.max_escapes * params.z_size,
              used = static_cast<int>(item.escape_count) * params.z_size;
    const uint8_t *filler = commitment + params.commitment_size() - area,
                  *given = escape_area(item);
    uint32_t difference = used > area;
    for (int i = used; i < area; ++i) difference |= given[i] ^ filler[i];
    return difference == 0;
  }

  ShoupConstant shoup_one_ = shoup_constant(1, params.p);
  uint32_t hashes_, commitments_, escape_values_, copies_,
      placeholder_;  // offsets in scratch memory
};

}  // namespace ringmill::glp::inline RINGMILL_TARGET
