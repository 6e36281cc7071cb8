// GLP, the Fiat-Shamir lattice signature of Güneysu, Lyubashevsky and Pöppelmann (2012), in
// Z_p[x]/(x^n + 1). It is here for study only. Algorithms and steps are numbered as in Yüce Tok's
// thesis (2016), section 2.2.2, which restates the scheme.
//
//   Algorithm 4, key generation                          Keygen (keygen.hpp)
//     s1, s2 with coefficients in {-1, 0, 1}               sample_s1_s2
//     t = a s1 + s2                                        compute_t
//   Algorithm 5, signing                                 Sign (sign.hpp)
//     1     y1, y2 with coefficients in [-k, k]            compute_commitments, SampleY
//     2     c = Hash(Transform(a y1 + y2), m)              compute_commitments, run_attempts
//     3, 4  z1 = s1 c + y1, z2 = s2 c + y2                 compute_z
//     5, 7  reject if z is too large or Compress fails     compute_z, RejectionLoop
//     6     z2' = Compress(a y1 + y2 - z2, z2)             write_signature
//   Algorithm 6, verification                            Verify (verify.hpp)
//     1     z1 and z2' lie in [-(k - 32), k - 32]          compute_a_z1, compute_commitment
//     4     c = Hash(Transform(a z1 + z2' - t c), m)       compute_a_z1, compute_commitment,
//                                                          operator()
//   Transform, Compress                                  compress.hpp
//   the polynomial c, from the 160-bit hash              challenge_term (encoding.hpp)
//
// The *commitment* is the encoding of Transform(w), for w = a y1 + y2. Hash is the first 20 bytes
// of SHA-512(commitment || m). params.hpp gives the encodings.
//
// Departures:
// - Set I has the bytes of lattisigns512, the software of Güneysu, Oder, Pöppelmann and Schwabe
//   (2013). The other sets extend its encodings by rules that are ringmill's own, with k = 32 n.
// - All randomness comes from Salsa20/20 streams, whose keys are hashes of a 32-byte seed. The key
//   of signing's stream also covers the secret key and the message, and attempt j uses nonce j.
// - An attempt is also rejected if a word of its stream cannot give an unbiased coefficient.
//   Signing fails after kMaxAttempts.
// - s1 c and s2 c come from one product (cpu/challenge_products.hpp, and the same in cuda/).
// - Unlike lattisigns512, verification requires that t is reduced, that Compress gives back the
//   signature's codes, and that the filler is right. A signature is malleable even so: an escaped
//   coefficient can change within its high part.
// - The thesis draws s1 and s2 from the whole ring, and gives Compress a y1 + y2 alone. Both are
//   errors, and the table has the correct forms.
#pragma once

#include "schemes/glp/keygen.hpp"
#include "schemes/glp/sign.hpp"
#include "schemes/glp/verify.hpp"
