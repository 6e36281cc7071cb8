// Where a stage's polynomials lie, and how it reads and writes them.
//
// A stage is an object that the executor calls as stage(place, span), for each limb of each
// polynomial in its Extent. It calls span.each(f), which calls f(i) for the first index of each
// vector that the calling thread is to handle. CT: leaks nothing.
#pragma once

#include "ring/general/methods/modular.hpp"
#include "ring/wide/wide.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// The entries are the polynomials of one item, such as those of a matrix.
struct Extent {
  uint32_t polys() const { return items * entries * limbs; }

  uint32_t items, entries, limbs;
  int length;
};

struct Place {
  uint32_t item, entry, limb;
};

struct Span {
  template <class F>
  RINGMILL_KERNEL_FN void each(F f) const {
    RINGMILL_ROLLED
    for (int i = begin; i < end; i += step) f(i);
  }

  int begin, end, step;
};

// An array of limbs, each of `length` integers. Strides are in bytes. Where one is zero, the same
// integers serve every item, entry or limb.
//
// The executor's own arrays may be read and written in whole vectors up to padded(length), and read
// a vector beyond that. The caller's may not, so stages use a Reader and a Writer for them.
struct Polys {
  template <class T>
  RINGMILL_KERNEL_FN T* at(Place place) const {
    return reinterpret_cast<T*>(data + place.item * item_stride + place.entry * entry_stride +
                                place.limb * limb_stride);
  }

  Polys for_every_limb() const {
    Polys same = *this;
    same.limb_stride = 0, same.format.is_reduced = false;
    return same;
  }

  // The `count` integers of each limb from `first` on.
  Polys part(int first, int count) const {
    Polys some = *this;
    some.data += static_cast<ptrdiff_t>(first) * format.width, some.length = count;
    return some;
  }

  uint8_t* data;
  uint64_t item_stride, entry_stride, limb_stride;
  int length;
  Format format;
};

// Converts between a vector and as many integers of the type S in memory.
#ifdef RINGMILL_ON_CPU
template <class S, class V>
RINGMILL_INLINE V load_as(const uint8_t* from) {
  typedef S Stored
      __attribute__((vector_size(kLaneCount<V> * sizeof(S))));  // NOLINT(modernize-use-using)
  if constexpr (sizeof(LaneOf<V>) == 4) return widen(reinterpret_cast<const S*>(from));
  return __builtin_convertvector(load<Stored>(from), V);
}

template <class S, class V>
RINGMILL_INLINE void store_as(uint8_t* to, V x) {
  typedef S Stored
      __attribute__((vector_size(kLaneCount<V> * sizeof(S))));  // NOLINT(modernize-use-using)
  const auto converted = __builtin_convertvector(x, Stored);
  std::memcpy(to, &converted, sizeof converted);
}

RINGMILL_INLINE I32 as_signed(U32 x) { return I32(x); }

// Holds the end of a limb that does not fill a vector.
struct Tail {
  uint8_t bytes[kLanes * sizeof(uint64_t)];
};
#else
template <class S, class V>
RINGMILL_DEVICE V load_as(const uint8_t* from) {
  return *reinterpret_cast<const S*>(from);
}

template <class S, class V>
RINGMILL_DEVICE void store_as(uint8_t* to, V x) {
  *reinterpret_cast<S*>(to) = static_cast<S>(x);
}

RINGMILL_DEVICE int32_t as_signed(uint32_t x) { return static_cast<int32_t>(x); }
#endif

// All ones in the lanes whose top bit is set.
template <class V>
RINGMILL_KERNEL_FN V sign_of(V x) {
  return V{} - (x >> (8 * sizeof(LaneOf<V>) - 1));
}

// The residue of an integer that has the width of a lane.
template <class T>
RINGMILL_KERNEL_FN Vector<T> residue_of(Vector<T> x, Format format, const Modulus<T>& m) {
  if (format.is_reduced) return x;
  if ((m.q & (m.q - 1)) == 0) return x & (m.q - 1);
  const Vector<T> residue = reduce(x, m);
  return format.is_signed ? sub_mod(residue, sign_of(x) & m.radix.w, m.q) : residue;
}

// Reads the residues of one limb, in any format. Those from its length on are zeros.
template <class T>
class Reader {
 public:
  using V = Vector<T>;

  RINGMILL_KERNEL_FN Reader(const Polys& polys, Place place, const Modulus<T>& modulus)
      : data_(polys.at<uint8_t>(place)),
        length_(polys.length),
        format_(polys.format),
        m_(modulus) {}

  RINGMILL_KERNEL_FN V operator()(int i) const {
    const int width = format_.width;
    const uint8_t* from = data_ + static_cast<ptrdiff_t>(i) * width;
    if (i >= length_) return V{};
#ifdef RINGMILL_ON_CPU
    Tail tail;
    if (length_ - i < kLaneCount<V>) [[unlikely]] {
      tail = {};
      from = static_cast<uint8_t*>(std::memcpy(tail.bytes, from, (length_ - i) * width));
    }
#endif
    if constexpr (sizeof(T) == 4) {
      if (width == 8) return from_two_words(from);
    }
    return residue_of(width == sizeof(T) ? get(reinterpret_cast<const T*>(from)) : widened(from),
                      format_, m_);
  }

 private:
  RINGMILL_KERNEL_FN V widened(const uint8_t* from) const {
    const V x = format_.width == 4   ? load_as<uint32_t, V>(from)
                : format_.width == 2 ? load_as<uint16_t, V>(from)
                                     : load_as<uint8_t, V>(from);
    if (format_.is_boolean) return (x + 255) >> 8;
    const T sign_bit = T{format_.is_signed} << (8 * format_.width - 1);
    return (x ^ sign_bit) - sign_bit;
  }

  RINGMILL_KERNEL_FN Word from_two_words(const uint8_t* from) const {
    Word low, high;
    team::read_row(low, high, reinterpret_cast<const uint64_t*>(from), kLanes);
    const Word residue = reduce(low, high, m_);
    return format_.is_signed ? sub_mod(residue, sign_of(high) & m_.two_to_64, m_.q) : residue;
  }

  const uint8_t* data_;
  int length_;
  Format format_;
  Modulus<T> m_;
};

// Writes one limb, up to its length. A signed format extends the lanes' signs.
template <class T>
class Writer {
 public:
  using V = Vector<T>;

  RINGMILL_KERNEL_FN Writer(const Polys& polys, Place place)
      : data_(polys.at<uint8_t>(place)), length_(polys.length), format_(polys.format) {}

  RINGMILL_KERNEL_FN void operator()(int i, V x) const {
    uint8_t* to = data_ + static_cast<ptrdiff_t>(i) * format_.width;
#ifdef RINGMILL_ON_CPU
    if (length_ - i < kLaneCount<V>) [[unlikely]] {
      Tail tail;
      convert(tail.bytes, x);
      std::memcpy(to, tail.bytes, (length_ - i) * format_.width);
      return;
    }
#endif
    convert(to, x);
  }

 private:
  RINGMILL_KERNEL_FN void convert(uint8_t* to, V x) const {
    if (format_.width == 4) return store_as<uint32_t>(to, x);
    if (format_.width == 2) return store_as<uint16_t>(to, x);
    if constexpr (sizeof(T) == 4) {
      if (format_.is_signed) return store_as<int64_t>(to, as_signed(x));
    }
    store_as<uint64_t>(to, x);
  }

  uint8_t* data_;
  int length_;
  Format format_;
};

// The vector of from[index] for each lane's index. CT: leaks the indices.
template <class T>
RINGMILL_KERNEL_FN Vector<T> gather(const T* from, Vector<T> index) {
  return from_lanes<Vector<T>>([&](int lane) { return from[lane_of(index, lane)]; });
}

// The vector whose lane for index i holds from[i & Keep ^ Flip]. It moves values within pairs.
template <int Keep, int Flip, class T>
RINGMILL_KERNEL_FN Vector<T> get_paired(const T* from, int i) {
#ifdef RINGMILL_ON_CPU
  const Vector<T> x = get(from + i);
  return shuffle<[](int lane) { return (lane & Keep) ^ Flip; }>(x, x);
#else
  return from[(i & Keep) ^ Flip];
#endif
}

// Records that an item of the sub-batch has failed.
struct Failures {
  RINGMILL_KERNEL_FN void report(uint32_t item) const {
#ifdef RINGMILL_ON_CPU
    // Where several threads share a stage, there is only one item.
    if (first_item + item < __atomic_load_n(first_failed, __ATOMIC_RELAXED))
      __atomic_store_n(first_failed, first_item + item, __ATOMIC_RELAXED);
#else
    team::report_failure(first_failed, first_item + item);
#endif
  }

  uint64_t* first_failed;
  uint64_t first_item;  // the sub-batch's, in its job
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
