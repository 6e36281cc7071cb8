// The two ways in which encryption and decryption multiply by a key, and the launch that chooses
// one. A kernel derives from either class, which gives it this collective member:
//
//   multiply_each(factor, flag, item, load_factor, load_operand, use_product)
//     For each lane `owner` whose flag is set, in turn:
//       load_operand(owner, next)   puts a polynomial in A. `next` is as in warp::for_each_owner;
//       use_product(owner)          then finds its product with the key's factor there.
//     Whenever the factor changes, load_factor(owner, bytes) must first put it in A.
//
// CT: leaks which neighbouring items have the same key.
#pragma once

#include "ring/mod2048/warpgroup_product.cuh"
#include "schemes/ntru_encrypt/cuda/workspace.cuh"

namespace ringmill::ntru_encrypt {

// The factor's bytes start at `offset` in a key. `loaded` remembers which are in use.
struct KeyFactor {
  int offset;
  const uint8_t*& loaded;
};

// Each warp is a block, and has a B operand of its own.
struct ProductsByWarp : KernelArguments {
  template <class LoadFactor, class LoadOperand, class Use>
  RINGMILL_DEVICE void multiply_each(KeyFactor factor, bool flag, uint32_t item,
                                     LoadFactor load_factor, LoadOperand load_operand,
                                     Use use_product) const {
    const uint8_t* own = flag ? job.key(item).data + factor.offset : nullptr;
    warp::for_each_owner(flag, [&](int owner, int next) {
      if (factor.offset == kHeaderSize) warp::prefetch_row(next, own, p.packed_size());
      if (const uint8_t* bytes = warp::pointer_of(owner, own); bytes != factor.loaded)
        load_factor(owner, factor.loaded = bytes), workspace.copy_a_to_b();
      load_operand(owner, next);
      workspace.multiply();
      use_product(owner);
    });
  }
};

// A block is a warpgroup, and the job has one key. The block's first thread stands for all owners
// when the factor is loaded.
struct ProductsByWarpgroup : KernelArguments {
  static constexpr block::LaunchBounds kLaunchBounds = {warpgroup::kThreads, 3};

  template <class LoadFactor, class LoadOperand, class Use>
  RINGMILL_DEVICE void multiply_each(KeyFactor factor, bool flag, uint32_t /*item*/,
                                     LoadFactor load_factor, LoadOperand load_operand,
                                     Use use_product) const {
    warp::sync();
    if (const uint8_t* bytes = job.key(0).data + factor.offset;
        block::sync_any(bytes != factor.loaded)) {
      if (Warp::warp_any(block::thread() < 32)) load_factor(0, warp::global(bytes));
      product.set_b(workspace.first_a_operand());
      factor.loaded = bytes;
    }
    // A warp that has run out of owners must still do its part of the other warps' products.
    RINGMILL_ROLLED
    for (uint32_t owners = warp::ballot(flag); block::sync_any(owners != 0);) {
      const bool has_owner = owners != 0;
      const int owner = has_owner ? warp::lowest_bit(owners) : 0;
      owners &= owners - 1;
      if (has_owner) load_operand(owner, owners != 0 ? warp::lowest_bit(owners) : owner);
      product.multiply(workspace.first_a_operand());
      if (has_owner) use_product(owner);
    }
  }

  mod2048::WarpgroupProduct product;
};

// Queues Kernel<ProductsByWarpgroup> where that is faster, and otherwise Kernel<ProductsByWarp>.
// The product forms need so much shared memory for their factors that few warpgroups would fit.
template <template <class> class Kernel>
void launch_with_key_products(const Params& p, const Job& job, warp::LaunchPolicy policy,
                              gpu::LaunchContext context) {
  const bool by_warpgroup = !getenv("K_WARP") && job.has_one_key() && p.fr_space.factors == 1 &&
                            warpgroup::has_wgmma() && mod2048::WarpgroupProduct::suits(p.n);
  const Workspace workspace(p, Workspace::sves_words(p), /*polys=*/0, /*has_b=*/!by_warpgroup);
  if (getenv("K_LANE")) policy.items_per_lane = atoi(getenv("K_LANE"));
  if (!by_warpgroup)
    return warp::launch(Kernel<ProductsByWarp>{{{p, job, workspace}}}, workspace.size(), policy,
                        context);
  const mod2048::WarpgroupProduct product(p.n, 4 * workspace.size(), workspace.size());
  warp::launch(Kernel<ProductsByWarpgroup>{{{p, job, workspace}, product}}, product.end(), policy,
               context);
}

}  // namespace ringmill::ntru_encrypt
