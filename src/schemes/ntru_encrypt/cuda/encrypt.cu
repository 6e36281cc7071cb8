// SVES encryption as one CUDA kernel: e = r h + m'. The steps are those of family.hpp.
//
// A lane's column holds in turn the seed of r, r, R mod 4, the mask and m'. From step 2 to step 7,
// R is kept in the item's ciphertext row. A lane whose item needs another salt keeps that item,
// while the other lanes move on.
// CT: leaks the message's length and the number of salts.
#include "schemes/ntru_encrypt/cuda/workspace.cuh"
#include "schemes/ntru_encrypt/encrypt_inputs.hpp"
#include "schemes/ntru_encrypt/kernels.hpp"

namespace ringmill::ntru_encrypt {
namespace {

struct Encrypt : KernelArguments {
  RINGMILL_DEVICE void operator()() const {
    warp::Cursor cursor(job, schedule);
    const LaneColumn own = workspace.column(warp::lane());
    const uint8_t* key_in_b = nullptr;
    uint8_t salt[kMaxSaltSize];
    for (int attempt = 0; cursor.any_live();) {
      const uint32_t item = cursor.item();
      const bool valid = cursor.live() && can_encrypt(p, job, item);
      const Row message = valid ? job.columns[op::encrypt::kMessage][item] : Row{};
      const uint8_t* h = valid ? job.key(item).data + kHeaderSize : nullptr;
      uint8_t* out = valid ? job.columns[op::encrypt::kCiphertext][item].data : nullptr;

      // Steps 1 and 2: b, r and R = r h.
      ct::Mask ok = 0;
      if (valid) {
        write_salt(salt, item, attempt);
        ok = sample_r(own, message, salt, h);
      }
      warp::for_each_owner(valid, [&](int owner, int next) {
        warp::prefetch_row(next, h, p.packed_size());
        workspace.load_h_into_b(warp::pointer_of(owner, h), key_in_b);
        compute_R(workspace.column(owner), warp::pointer_of(owner, out));
      });

      // Steps 3 to 6: the mask, m' and the dm0 check.
      if (valid) {
        ok &= mgf_tp1(own, p);
        ok &= compute_m_prime(own, message, salt);
      }

      // A retry may show: it says only that a salt, now discarded, failed the dm0 check.
      const bool done = ct::declassify(ok);
      const bool failed = cursor.live() && !done && (!valid || attempt + 1 == kMaxAttempts);
      warp::for_each_owner(done, [&](int owner, int next) {
        warp::prefetch_row(next, out, p.packed_size());
        write_ciphertext(workspace.column(owner), warp::pointer_of(owner, out));
      });
      warp::zero_outputs(job, item, failed);
      attempt = done || failed ? 0 : attempt + 1;
      if (done || failed) cursor.advance(done);
    }
    warp::wipe(salt);
    cursor.close();
  }

  // Step 1: takes b from the caller's coins, or else expands it from the job's seed.
  RINGMILL_DEVICE void write_salt(uint8_t* salt, uint32_t item, int attempt) const {
    const Rows& coins = job.columns[kRandomness];
    if (coins.present) return salt_from_coins(salt, p, coins[item], attempt, sha::Called());
    const Digest expanded = sha::expand_seed(job.seed, job.first + item, attempt);
    RINGMILL_UNROLL
    for (int i = 0; i < kMaxSaltSize; ++i) salt[i] = sha::byte_of(expanded, i);
  }

  // Step 2: r = BPGM(OID || m || b || the prefix of h).
  RINGMILL_DEVICE ct::Mask sample_r(LaneColumn own, Row message, const uint8_t* salt,
                                    const uint8_t* h) const {
    const int size = static_cast<int>(message.size);
    own.write(0, p.oid, 3);
    own.write(3, message.data, size);
    own.write(3 + size, salt, p.salt_size);
    own.write(3 + size + p.salt_size, h, p.h_prefix_size());
    return bpgm(own, p, p.bpgm_seed_size(size), p.bpgm_seed_size(size));
  }

  // Collective. Step 2: with h in B, writes R = r h to `out`, and R mod 4 over r in the column.
  RINGMILL_DEVICE void compute_R(LaneColumn column, uint8_t* out) const {
    workspace.load_a_fp16(column, p.fr_space.factors);
    workspace.multiply();
    for_each_vec(p.n, [&](int /*i*/, int g) { column.half(g) = pack_mod_4(workspace.a_vec(g)); });
    workspace.pack_from_a(out);
  }

  // Steps 4 to 6: adds M to the mask in the column. Returns whether the sum, m', passes the dm0
  // check.
  RINGMILL_DEVICE ct::Mask compute_m_prime(LaneColumn own, Row message, const uint8_t* salt) const {
    const int size = static_cast<int>(message.size);
    const auto byte = [&](int i) -> uint32_t {
      const int at = i - p.salt_size - 1;
      return at < -1 ? salt[i] : at == -1 ? size : at < size ? message.data[at] : 0;
    };
    for (int w = 0; 3 * w <= p.salt_size + size; ++w) {
      const uint32_t bits = byte(3 * w) << 16 | byte(3 * w + 1) << 8 | byte(3 * w + 2);
      own[w] = trits::add(own[w], trits::from_bits(bits));
    }
    trits::Counts counts;
    for (int w = 0; w < p.trit_words(); ++w) counts.add(own[w]);
    return counts.passes_dm0(p);
  }

  // Collective. Step 7: turns the R in `out` into e = R + m'.
  RINGMILL_DEVICE void write_ciphertext(LaneColumn column, uint8_t* out) const {
    const mod2048::PackedElement R(out, p.n);
    for_each_vec(p.n, [&](int i, int g) { workspace.a_vec(g) = add_trits(R[i], column.half(g)); });
    workspace.pack_from_a(out);
  }
};

}  // namespace

// On an H200 these kernels are bound by the issue of instructions, since a multiprocessor issues
// few others during an MMA. In ees1171ep1 the product takes about 45% of encryption's time, SHA-256
// 25%, and sampling and packing the rest. wgmma makes the whole only 9% faster, so it is not used.
void launch_encrypt(const Params& p, const Job& job, gpu::LaunchContext context) {
  const Workspace workspace(p, Workspace::sves_words(p), /*polys=*/0);
  warp::launch(Encrypt{{p, job, workspace}}, workspace.size(),
               {.warps_before_lanes = 4, .items_per_lane = 4}, context);
}

}  // namespace ringmill::ntru_encrypt
