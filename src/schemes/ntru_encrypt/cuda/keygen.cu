// Key generation as one CUDA kernel: h = 3 g / (1 + 3F). The steps are those of family.hpp.
//
// A lane's column holds F and later g, and after them the list of F's indices. While g is sampled,
// 1 / f is kept in the item's secret key, where h will be.
// CT: leaks only whether an item failed.
#include "ring/mod2048/inverse.hpp"
#include "schemes/ntru_encrypt/cuda/workspace.cuh"
#include "schemes/ntru_encrypt/kernels.hpp"

namespace ringmill::ntru_encrypt {
namespace {

// The word of a column at which the list of indices starts. Before it lie a polynomial's factors,
// or a seed of up to two hash blocks.
RINGMILL_INLINE int list_start(const Params& p) {
  const int words = p.fr_space.factors * p.trit_words();
  return words < 32 ? 32 : words;
}

// The words of that list, or zero if secret keys are written in trit form.
RINGMILL_INLINE int list_words(const Params& p) {
  return form_of_tag(p, kSecretTag) == KeyForm::indices
             ? ceil_div(form_size(p, KeyForm::indices), 4)
             : 0;
}

struct Keygen : KernelArguments {
  RINGMILL_DEVICE void operator()() const {
    warp::Cursor cursor(job, schedule);
    const LaneColumn own = workspace.column(warp::lane());
    while (cursor.any_live()) {
      const uint32_t item = cursor.item();
      const Rows& seeds = job.columns[kRandomness];
      const bool valid =
          cursor.live() && (!seeds.present || seeds[item].size == 2U * p.seed_size());
      uint8_t* public_key = valid ? job.columns[op::keygen::kPublicKey][item].data : nullptr;
      uint8_t* secret_key = valid ? job.columns[op::keygen::kSecretKey][item].data : nullptr;

      ct::Mask ok = valid ? ct::kTrue : 0;
      // Part 0 is F (steps 1 and 2) and part 1 is g (steps 3 and 4). As a loop, they share one copy
      // of the hash's code.
      RINGMILL_ROLLED
      for (int part = 0; part < 2; ++part) {
        if (valid) ok &= sample_part(own, item, part);
        if (valid && part == 0) write_all_but_h(own, public_key, secret_key);
        warp::for_each_owner(valid, [&](int owner, int /*next*/) {
          uint8_t* h = warp::pointer_of(owner, secret_key) + kHeaderSize;
          if (part == 0) {
            const ct::Mask exists = invert(workspace.column(owner), h);
            if (warp::lane() == owner) ok &= exists;
          } else {
            compute_h(workspace.column(owner), h,
                      warp::pointer_of(owner, public_key) + kHeaderSize);
          }
        });
      }
      // A failure may show: it has probability 2^-70 or less, and its secrets are discarded.
      const bool done = ct::declassify(ok);
      warp::zero_outputs(job, item, cursor.live() && !done);
      if (cursor.live()) cursor.advance(done);
    }
    cursor.close();
  }

  // Copies seed_f or seed_g to the column: the caller's, or else one expanded from the job's seed.
  RINGMILL_DEVICE void read_seed(LaneColumn own, uint32_t item, int part) const {
    const int size = p.seed_size(), first = part * size;
    const Rows& seeds = job.columns[kRandomness];
    if (seeds.present) return own.write(0, seeds[item].data + first, size);
    RINGMILL_ROLLED
    for (int block = first / 32; 32 * block < first + size; ++block) {
      const Digest expanded = sha::expand_seed(job.seed, job.first + item, block);
      RINGMILL_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int at = 32 * block + 4 * i - first;
        if (at >= 0 && at < size) own[at / 4] = expanded.words[i];
      }
    }
  }

  // Samples F or g into the column, and lists its indices. Returns false if the stream ran short.
  RINGMILL_DEVICE ct::Mask sample_part(LaneColumn own, uint32_t item, int part) const {
    read_seed(own, item, part);
    const Digest z = sha::digest_of(p.hash, own, p.seed_size(), p.seed_size());
    warp::BitWriter list(own.from(list_start(p)), list_words(p), p.index_bits);
    const ct::Mask complete =
        sample_ternary(own, p, part == 0 ? p.fr_space : p.g_space, z,
                       [&](uint32_t index, ct::Mask taken) { list.append(index, taken); });
    list.flush();
    return complete;
  }

  // Writes the headers of both keys, and F.
  RINGMILL_DEVICE void write_all_but_h(LaneColumn own, uint8_t* public_key,
                                       uint8_t* secret_key) const {
    write_header(public_key, p, kPublicTag);
    write_header(secret_key, p, kSecretTag);
    uint8_t* f = secret_key + public_key_size(p);
    if (list_words(p) == 0) {
      return write_trit_form(f, p, [&](int i) { return (own[i / 16] >> (30 - 2 * (i % 16))) & 3; });
    }
    for (int i = 0; i < form_size(p, KeyForm::indices); ++i) f[i] = own.from(list_start(p)).byte(i);
  }

  // Collective. Step 2: packs 1 / (1 + 3F) into `out`, and returns whether that inverse exists.
  RINGMILL_DEVICE ct::Mask invert(LaneColumn column, uint8_t* out) const {
    const mod2048::WarpRing ring = workspace.ring();
    int16_t *F = workspace.poly(0), *inverse = workspace.poly(1);
    workspace.load_a(column, p.fr_space.factors);
    ring.map(F, workspace.a_operand.as<int16_t>(), [](uint32_t pair) { return pair; });
    const ct::Mask exists =
        mod2048::invert_one_plus_three(ring, inverse, F, workspace.poly(2), workspace.poly(3));
    mod2048::write_packed(out, reinterpret_cast<const uint16_t*>(inverse), p.n);
    return exists;
  }

  // Collective. Step 4: replaces the inverse in the secret key by h, and writes h to the public key
  // too.
  RINGMILL_DEVICE void compute_h(LaneColumn column, uint8_t* secret_h, uint8_t* public_h) const {
    workspace.unpack_into_a(secret_h);
    workspace.copy_a_to_b();
    workspace.load_a_fp16(column, 1);
    workspace.multiply();
    workspace.triple_a(0);
    workspace.pack_from_a(secret_h);
    workspace.pack_from_a(public_h);
  }
};

}  // namespace

void launch_keygen(const Params& p, const Job& job, gpu::LaunchContext context) {
  const Workspace workspace(p, /*table_words=*/list_start(p) + list_words(p) + 1, /*polys=*/4);
  warp::launch(Keygen{{p, job, workspace}}, workspace.size(),
               {.warps_before_lanes = 32, .items_per_lane = 1}, context);
}

}  // namespace ringmill::ntru_encrypt
