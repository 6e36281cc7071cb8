// SVES decryption as one CUDA kernel. The steps are those of family.hpp. After step 1, every step
// runs whatever the checks before it found.
//
// A lane's column holds in turn F, R mod 4, the mask, M, the seed of r, r and the plaintext. In the
// meantime m' is kept in local memory, where each lane has its own vecs of every owner's m'.
// CT: leaks a ciphertext's size and fill bits. No branch depends even on the verdict.
#include "schemes/ntru_encrypt/cuda/workspace.cuh"
#include "schemes/ntru_encrypt/kernels.hpp"

namespace ringmill::ntru_encrypt {
namespace {

using mod2048::kVecsPerLane;

// Centres each of a word's two coefficients, given in integer form, and reduces it modulo 3.
RINGMILL_DEVICE uint32_t centred_mod_3(uint32_t pair) {
  // Flipping the top bit gives the centred value plus 1024. Both 64 and 1024 are 1 modulo 3, so the
  // low six bits plus the high five plus 2 are congruent to the centred value.
  pair ^= 0x4000400;
  pair = (pair & 0x3f003f) + ((pair >> 6) & 0x1f001f) + 0x20002;
  return pair - 3 * ((pair * 171 >> 9) & 0x3f003f);
}

// a - b modulo 4, in each field of two bits.
RINGMILL_DEVICE uint32_t subtract_mod_4(uint32_t a, uint32_t b) {
  return a ^ b ^ ((~a & b & trits::kLowBits) << 1);
}

struct Decrypt : KernelArguments {
  // What a lane keeps in local memory while its column has other uses.
  struct Local {
    uint16_t m_prime[32 * kVecsPerLane];  // eight trits in each
    uint32_t plaintext[64];               // OID || m
    uint8_t salt[kMaxSaltSize];
  };

  RINGMILL_DEVICE void operator()() const {
    warp::Cursor cursor(job, schedule);
    const LaneColumn own = workspace.column(warp::lane());
    Local local;
    while (cursor.any_live()) {
      // Step 1, and the public checks on the key.
      const uint32_t item = cursor.item();
      const Row key = cursor.live() ? job.key(item) : Row{};
      const KeyForm form = secret_key_form(p, key);
      const bool valid =
          form != KeyForm::none && is_ciphertext(p, job.columns[op::decrypt::kCiphertext][item]);
      const uint8_t* e = valid ? job.columns[op::decrypt::kCiphertext][item].data : nullptr;
      const uint8_t* h = valid ? key.data + kHeaderSize : nullptr;

      // Steps 2 to 4: m', the dm0 check, R mod 4, the mask and M.
      ct::Mask ok = valid ? decode_F(own, p, form, h + p.packed_size()) : 0;
      const uint8_t* key_in_b = nullptr;
      warp::for_each_owner(valid, [&](int owner, int next) {
        warp::prefetch_row(next, e, p.packed_size());
        load_f_into_b(workspace.column(owner), warp::pointer_of(owner, h), key_in_b);
        const ct::Mask passes_dm0 =
            recover_m_prime(workspace.column(owner), warp::pointer_of(owner, e),
                            local.m_prime + owner * kVecsPerLane);
        if (warp::lane() == owner) ok &= passes_dm0;
      });
      if (valid) ok &= mgf_tp1(own, p);
      warp::for_each_owner(valid, [&](int owner, int /*next*/) {
        subtract_mask(workspace.column(owner), local.m_prime + owner * kVecsPerLane);
      });

      // Steps 5 to 7: m and b, then r, then the comparison with e.
      uint32_t length = 0;
      if (valid) {
        ok &= decode_message(own, local, length);
        ok &= sample_r(own, local, length, h);
      }
      key_in_b = nullptr;
      warp::for_each_owner(valid, [&](int owner, int next) {
        warp::prefetch_row(next, h, p.packed_size());
        workspace.load_h_into_b(warp::pointer_of(owner, h), key_in_b);
        const ct::Mask same = reencrypts_to_e(workspace.column(owner), warp::pointer_of(owner, e),
                                              local.m_prime + owner * kVecsPerLane);
        if (warp::lane() == owner) ok &= same;
      });

      write_results(own, local, length, ok, item, valid);
      warp::zero_outputs(job, item, cursor.live() && !valid);
      if (cursor.live()) cursor.advance(ok & 1);
    }
    warp::wipe(local.m_prime), warp::wipe(local.plaintext), warp::wipe(local.salt);
    cursor.close();
  }

  RINGMILL_DEVICE int plaintext_words() const { return ceil_div(3 + p.max_message_size(), 4); }

  // Collective. Makes f = 1 + 3F the B operand, unless `key_in_b` says that this key's f is there.
  RINGMILL_DEVICE void load_f_into_b(LaneColumn column, const uint8_t* key,
                                     const uint8_t*& key_in_b) const {
    if (key == key_in_b) return;
    workspace.load_a(column, p.fr_space.factors);
    workspace.triple_a(1);
    workspace.convert_a_to_fp16();
    workspace.copy_a_to_b();
    key_in_b = key;
  }

  // Collective. Steps 2 and 3, and the start of step 4. Writes m' = f e mod 3 to `m_prime`, and R
  // mod 4 to the column, where R = e - m'. Returns whether m' passes the dm0 check.
  RINGMILL_DEVICE ct::Mask recover_m_prime(LaneColumn column, const uint8_t* e,
                                           uint16_t* m_prime) const {
    uint32_t e_mod_4[kVecsPerLane] = {};
    const mod2048::PackedElement element(e, p.n);
    for_each_vec(p.n, [&](int i, int g) {
      const Vec16 vec = element[i];
      workspace.a_vec(g) = vec;
      e_mod_4[i] = pack_mod_4(vec);
    });
    workspace.multiply();
    trits::Counts counts;
    for_each_vec(p.n, [&](int i, int g) {
      Vec16 vec = workspace.a_vec(g);
      RINGMILL_UNROLL
      for (uint32_t& pair : vec.words) pair = centred_mod_3(pair);
      const uint32_t eight = pack_mod_4(vec);
      counts.add(eight);
      m_prime[i] = eight;
      column.half(g) = subtract_mod_4(e_mod_4[i], trits::mod_4(eight));
    });
    const trits::Counts total = {warp::reduce_add(counts.ones), warp::reduce_add(counts.twos)};
    return total.passes_dm0(p);
  }

  // Collective. Step 4: replaces the mask in the column by M = m' - mask.
  RINGMILL_DEVICE void subtract_mask(LaneColumn column, const uint16_t* m_prime) const {
    uint32_t eights[kVecsPerLane] = {};
    for_each_vec(p.n, [&](int i, int g) {
      eights[i] = trits::add<uint32_t>(m_prime[i], trits::negate<uint32_t>(column.half(g)));
    });
    for_each_vec(p.n, [&](int i, int g) { column.half(g) = eights[i]; });
  }

  // Steps 5 and 6: turns M into bits, and returns whether its trits, length and padding are valid.
  // A last trit that is not zero becomes a nonzero bit of the padding. Leaves OID || m in the
  // column, and b and a copy of OID || m in `local`.
  RINGMILL_DEVICE ct::Mask decode_message(LaneColumn own, Local& local, uint32_t& length) const {
    uint32_t invalid = 0;
    for (int w = 0; w < p.trit_words(); ++w) {
      const uint32_t bits = trits::to_bits(own[w], invalid);
      own.byte(3 * w) = bits >> 16, own.byte(3 * w + 1) = bits >> 8, own.byte(3 * w + 2) = bits;
    }
    for (int i = 0; i < p.salt_size; ++i) local.salt[i] = own.byte(i);
    const uint32_t claimed = own.byte(p.salt_size);
    length = ct::min(claimed, p.max_message_size());
    own.write(0, p.oid, 3);
    for (int i = 0; p.salt_size + 1 + i < 3 * p.trit_words(); ++i) {
      const uint32_t byte = own.byte(p.salt_size + 1 + i);
      invalid |= byte & ~ct::less(static_cast<uint32_t>(i), length);
      own.byte(3 + i) = byte;
    }
    for (int w = 0; w < plaintext_words(); ++w) local.plaintext[w] = own[w];
    return ct::equal(claimed, length) & ct::is_zero(invalid);
  }

  // Step 7: completes the seed OID || m || b || the prefix of h, and replaces it by r. The length
  // of m is secret, which is safe as an offset in the lane's own column.
  RINGMILL_DEVICE ct::Mask sample_r(LaneColumn own, const Local& local, uint32_t length,
                                    const uint8_t* h) const {
    own.write(3 + length, local.salt, p.salt_size);
    own.write(3 + length + p.salt_size, h, p.h_prefix_size());
    return bpgm(own, p, p.bpgm_seed_size(0) + length, p.bpgm_seed_size(p.max_message_size()));
  }

  // Collective. Step 7: with h in B, returns whether r h + m' = e, that is, whether r h = R.
  RINGMILL_DEVICE ct::Mask reencrypts_to_e(LaneColumn column, const uint8_t* e,
                                           const uint16_t* m_prime) const {
    warp::prefetch_row(0, e, p.packed_size());
    workspace.load_a_fp16(column, p.fr_space.factors);
    workspace.multiply();
    const mod2048::PackedElement element(e, p.n);
    uint32_t differ = 0;
    for_each_vec(p.n, [&](int i, int g) {
      const Vec16 recomputed = add_trits(workspace.a_vec(g), m_prime[i]), given = element[i];
      RINGMILL_UNROLL
      for (int j = 0; j < 4; ++j) differ |= recomputed.words[j] ^ given.words[j];
    });
    return ct::is_zero(warp::reduce_or(differ));
  }

  // Collective. Writes each lane's plaintext and its length, or zeros for both unless `ok`.
  RINGMILL_DEVICE void write_results(LaneColumn own, const Local& local, uint32_t length,
                                     ct::Mask ok, uint32_t item, bool valid) const {
    uint8_t* out = nullptr;
    if (valid) {
      out = job.columns[op::decrypt::kMessage][item].data;
      for (int w = 0; w < plaintext_words(); ++w) own[w] = local.plaintext[w] & ok;
      store(job.columns[op::decrypt::kLength][item].data, length & ok);
    }
    warp::for_each_owner(valid, [&](int owner, int /*next*/) {
      uint8_t* plaintext = warp::pointer_of(owner, out);
      for (int i = warp::lane(); i < p.max_message_size(); i += 32)
        plaintext[i] = workspace.column(owner).byte(3 + i);
    });
  }
};

}  // namespace

// Its bottleneck is that of launch_encrypt, with two products.
void launch_decrypt(const Params& p, const Job& job, gpu::LaunchContext context) {
  const Workspace workspace(p, Workspace::sves_words(p), /*polys=*/0);
  warp::launch(Decrypt{{p, job, workspace}}, workspace.size(),
               {.warps_before_lanes = 4, .items_per_lane = 2}, context);
}

}  // namespace ringmill::ntru_encrypt
