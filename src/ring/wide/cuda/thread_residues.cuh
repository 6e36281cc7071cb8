// What a thread does in the wide engine's transforms. ntt.cu describes the mapping.
// CT: leaks nothing.
#pragma once

#include "ring/wide/cuda/executor.cuh"

namespace ringmill::ring::wide::inline cuda {

constexpr int kLogTile = std::countr_zero(unsigned{kTile}), kTileWords = kTile + kTile / kHeld;

// The residues that one thread of the grid holds. They are of one limb, and lie 2^log_stride apart.
template <class Arithmetic, class T, bool IsInverse>
class ThreadResidues {
 public:
  // `thread` is the thread's number among those of its limb.
  RINGMILL_DEVICE ThreadResidues(const Transform<T>& transform, Place place, int thread)
      : transform_(transform),
        place_(place),
        thread_(thread),
        prime_(transform.plan.primes[place.limb]),
        arithmetic_(prime_) {}

  // Reads the transform's input, or else what an earlier pass has left in the output. That may come
  // from another block of the same launch, so the reads go past L1.
  RINGMILL_DEVICE void read(int log_stride, bool is_input) {
    const int first = first_held(thread_, log_stride);
    const T* from = (is_input ? transform_.from : transform_.to).template at<T>(place_) + first;
    each([&](int j) { v_[j] = block::load_l2(from + (j << log_stride)); });
    if (!is_input) return;
    if (!transform_.from.format.is_reduced) {
      const Modulus<T> m = prime_.modulus;
      if (!IsInverse && !transform_.from.format.is_signed)
        return each([&](int j) { v_[j] = arithmetic_.accept(v_[j], m); });
      const T wrap = transform_.from.format.is_signed ? m.radix.w : 0;
      each([&](int j) { v_[j] = sub_mod(reduce(v_[j], m), sign_of(v_[j]) & wrap, m.q); });
    }
    if (IsInverse && transform_.factor.data != nullptr) {
      const T* factor = transform_.factor.template at<T>(place_) + first;
      each([&](int j) { v_[j] = arithmetic_.product(v_[j], factor[j << log_stride]); });
    }
    each([&](int j) { v_[j] = arithmetic_.enter(v_[j]); });
  }

  // Writes the transform's result, or else values for a later pass.
  RINGMILL_DEVICE void write(int log_stride, bool is_result) {
    if (is_result) {
      const auto scale =
          Twiddle<T>::of(transform_.is_product ? prime_.product_scale : prime_.scale);
      each([&](int j) {
        v_[j] = IsInverse ? arithmetic_.leave_scaled(v_[j], scale) : arithmetic_.leave(v_[j]);
      });
    }
    T* to = transform_.to.template at<T>(place_) + first_held(thread_, log_stride);
    each([&](int j) { to[j << log_stride] = v_[j]; });
  }

  // Runs the `layers` layers of a pass whose butterflies are the furthest apart.
  RINGMILL_DEVICE void run_pass(int log_stride, int layers) {
    const int layer = transform_.plan.log_length - kThreadLayers - log_stride;
    const ShoupPair<T>* heap = IsInverse ? prime_.inverse_twiddles : prime_.twiddles;
    const uint32_t group = thread_ >> log_stride;
    butterflies<IsInverse, kThreadLayers>(v_, arithmetic_, layers, [&](int /*copy*/, int l, int k) {
      return load_twiddle(log_stride == 0 ? heap + (group + ((1U << l) + k) * (1U << layer))
                                          : heap + (((1U << layer) + group) << l) + k);
    });
  }

  // Changes the stride, through the tile in shared memory. A thread writes the words that it read
  // last, so one barrier is enough. With small strides, the residues stay within their warp.
  RINGMILL_DEVICE void exchange(int from_log_stride, int to_log_stride, bool is_padded) {
    each([&](int j) { *in_tile(from_log_stride, j, is_padded) = v_[j]; });
    from_log_stride <= 5 && to_log_stride <= 5 ? warp::sync() : block::sync();
    each([&](int j) { v_[j] = *in_tile(to_log_stride, j, is_padded); });
  }

  // Zeroes the words of the tile that this thread holds at its last stride, and a spare one.
  RINGMILL_DEVICE static void wipe_tile(int log_stride, bool is_padded) {
    each([&](int j) { *in_tile(log_stride, j, is_padded) = 0; });
    const int spare = is_padded ? (kHeld + 1) * block::thread() + kHeld : kTile + block::thread();
    reinterpret_cast<T*>(warp::shared_memory())[spare] = 0;
  }

 private:
  template <class F>
  RINGMILL_DEVICE static void each(F f) {
    RINGMILL_UNROLL
    for (int j = 0; j < kHeld; ++j) f(j);
  }

  // The index of a thread's first residue.
  RINGMILL_DEVICE static int first_held(int thread, int log_stride) {
    return (thread >> log_stride << (log_stride + kThreadLayers)) +
           (thread & ((1 << log_stride) - 1));
  }

  // Where the tile has this thread's residue j. A padded tile has a spare word after each 16, which
  // avoids bank conflicts. It takes no stride between 1 and 16.
  RINGMILL_DEVICE static T* in_tile(int log_stride, int j, bool is_padded) {
    const auto padded = [&](int i) { return is_padded ? i + (i >> kThreadLayers) : i; };
    return reinterpret_cast<T*>(warp::shared_memory()) +
           padded(first_held(block::thread(), log_stride)) + j * padded(1 << log_stride);
  }

  RINGMILL_DEVICE static Twiddle<T> load_twiddle(const ShoupPair<T>* at) {
#ifdef __CUDA_ARCH__
    const auto pair =
        __ldg(reinterpret_cast<const std::conditional_t<sizeof(T) == 4, uint2, ulonglong2>*>(at));
    return {pair.x, static_cast<T>(pair.y)};
#else
    return Twiddle<T>::of(*at);
#endif
  }

  const Transform<T>& transform_;
  const Place place_;
  const int thread_;
  const Prime<T>& prime_;
  const Arithmetic arithmetic_;
  T v_[kHeld] = {};
};

}  // namespace ringmill::ring::wide::inline cuda
