// The 32-bit engine of the public Ring class: its multiplication methods, and where each is
// implemented. Start here. ring/wide/wide.hpp has the other operations, and larger moduli.
//
// A Ring is Z_q[x]/(x^n - 1), "cyclic", or Z_q[x]/(x^n + 1), "negacyclic", for n <= 2^17 and
// q <= 2^32. Comments write x^n -+ 1 for whichever modulus the ring has. All methods give the same
// result. Paths are relative to this folder, and the sources are:
//   [YT]  Yüce Tok, On the Efficiency of Lattice-Based Cryptographic Schemes on Graphical
//         Processing Unit (2016), chapter 3.
//   [OR]  O'Rourke, Efficient NTRU Implementations (2002), chapters 3 and 5.
//   [HVP] Hermans, Vercauteren and Preneel, Speed Records for NTRU (2010), appendix A.
//
//   Public method            File                       Source
//   schoolbook               methods/schoolbook.hpp     [YT] Algorithms 7 to 9
//   karatsuba                methods/karatsuba.hpp      [OR] Algorithm 1
//   sparse                   methods/sparse.hpp         [YT] Algorithms 10 and 20
//   sliding-window           methods/sparse.hpp         [YT] Algorithms 11, 12 and 21 to 23
//   montgomery               methods/montgomery.hpp     [YT] Algorithms 13 and 19, for a general M
//   montgomery-interleaved   methods/montgomery.hpp     [YT] Algorithms 13 and 19
//   ntt                      methods/ntt.hpp            [YT] Algorithms 14 to 17
//     for a small q on x86   cpu/dot_ntt_method.hpp
//   fft                      cpu/fft.hpp, cuda/fft.cu   [YT] Algorithm 18
//   crt                      methods/crt.hpp            [OR] chapter 5
//   tensor                   cuda/tensor.cuh            neither; the file derives it
//   auto                     host/method_choice.cpp     times ntt, tensor, schoolbook, karatsuba
//
//   Other operation          File                         Algorithm
//   multiply_product_form    host/product_steps.hpp       [OR] Algorithm 2, under any method
//   products with Sparse     methods/index_product.hpp    [HVP] Algorithms 1 and 2
//   ntt, intt                methods/transform.hpp        radix 2, or Bluestein's algorithm
//   inverse                  methods/inverse.hpp          Bernstein-Yang divsteps, Newton's lift
//   inverse, almost-inverse  methods/almost_inverse.hpp   [OR] Algorithms 5 and 6
//
// `sparse`, `sliding-window` and the products with Sparse share their inner loop, which is in
// methods/rotations.hpp.
//
// Departures from the sources (docs/ring.md lists the errors of [YT] that are corrected):
//   - Every method works in both kinds of ring. All but `crt` take any n and q.
//   - `sparse` and `sliding-window` take coefficients beyond -1..1, with a pass for each bit.
//   - `ntt` has no bit-reversal step, merges the negacyclic weights into the twiddle factors, and
//     stops two layers early. If q lacks the roots of unity, it works modulo auxiliary primes.
//   - `fft` splits coefficients into limbs, since one FFT of doubles is not exact for a large q.
//
// A call starts as a Request (host/request.hpp). cpu/backend.cpp or cuda/backend.cu turns that into
// an operation (methods/dispatch.hpp) and runs it on teams (methods/operation.hpp). The folder
// host/ computes tables from public values, and methods/ is compiled for every back end.
//
// CT: `sparse` and `sliding-window` leak their first operand, a product with Sparse its positions,
// and `almost-inverse` its operand. `fft` promises nothing about the timing of floating point. The
// other methods leak only whether a declared bound was broken.
#pragma once

#include <iterator>

namespace ringmill::ring {

enum class Method {
  schoolbook,
  karatsuba,
  sparse,
  sliding_window,
  montgomery,
  montgomery_interleaved,
  ntt,
  fft,
  crt,
  tensor,
  automatic
};

// The window size of `sliding-window`.
constexpr int kDefaultWindow = 4, kMaxWindow = 32;

// The public names, in the order of Method.
inline constexpr const char* kMethodNames[] = {
    "schoolbook", "karatsuba", "sparse", "sliding-window", "montgomery", "montgomery-interleaved",
    "ntt",        "fft",       "crt",    "tensor",         "auto"};
static_assert(std::size(kMethodNames) == static_cast<int>(Method::automatic) + 1);

}  // namespace ringmill::ring
