// The vector width and the capabilities of the instruction set that this source is compiled for.
// Kernels test a capability, never a width that happens to imply it.
//
//   RINGMILL_HAS_...      Meaning                                          x86-64     NEON
//   BYTE_SHUFFLE          `look_up` exists, and a shuffle of bytes within  AVX2       yes
//                         16-byte segments is one instruction
//   CLMUL                 `carryless_product` and `lowest_bits` exist      PCLMULQDQ  PMULL
//   AES                   the `aes_` functions exist                       AES-NI     AESE
//   WORD_PERMUTE          `look_up_word` exists                            AVX2       yes
//   BIT_EXTRACT           `extract_bits` exists                            BMI2
//   LANE_MASKS            `mask ? a | b : a` is one masked instruction     AVX-512
//   MASKED_STORE          `store_low_words` exists                         AVX-512
//   XOR3                  `xor3_lanes` exists                              AVX-512
//   32_VECTOR_REGISTERS   there are 32 vector registers, not 16            AVX-512    yes
//
// RINGMILL_X86_AVX2, RINGMILL_X86_AVX512 and RINGMILL_ARM_NEON guard code that uses those sets' own
// intrinsics. At most one of them is defined. CMakeLists.txt defines the last, since the compiler's
// own macros announce NEON in the portable target too. None of these macros is defined in code for
// the GPU.
//
// A new instruction set needs a block here, a file like neon.hpp, a line in simd.hpp, and a target
// in base/target.hpp and CMakeLists.txt.
#pragma once

#if defined(__AVX512BW__)
#define RINGMILL_X86_AVX512
#define RINGMILL_VECTOR_BYTES 64
#define RINGMILL_HAS_BYTE_SHUFFLE
#define RINGMILL_HAS_LANE_MASKS
#define RINGMILL_HAS_MASKED_STORE
#define RINGMILL_HAS_XOR3
#define RINGMILL_HAS_32_VECTOR_REGISTERS
#elif defined(__AVX2__)
#define RINGMILL_X86_AVX2
#define RINGMILL_VECTOR_BYTES 32
#define RINGMILL_HAS_BYTE_SHUFFLE
#elif defined(RINGMILL_ARM_NEON)
#define RINGMILL_VECTOR_BYTES 16
#define RINGMILL_HAS_BYTE_SHUFFLE
#define RINGMILL_HAS_CLMUL
#define RINGMILL_HAS_AES
#define RINGMILL_HAS_WORD_PERMUTE
#define RINGMILL_HAS_32_VECTOR_REGISTERS
#else
#define RINGMILL_VECTOR_BYTES 16
#endif

#if defined(__AVX2__) && defined(__PCLMUL__)
#define RINGMILL_HAS_CLMUL
#endif

#if defined(__AVX2__) && defined(__AES__)
#define RINGMILL_HAS_AES
#endif

#ifdef __AVX2__
#define RINGMILL_HAS_WORD_PERMUTE
#endif

#ifdef __BMI2__
#define RINGMILL_HAS_BIT_EXTRACT
#endif

namespace ringmill::RINGMILL_TARGET {

constexpr int kVectorBytes = RINGMILL_VECTOR_BYTES;

// The capabilities that only choose between two correct forms are constants too.
#ifdef RINGMILL_HAS_BYTE_SHUFFLE
constexpr bool kHasByteShuffle = true;
#else
constexpr bool kHasByteShuffle = false;
#endif

#ifdef RINGMILL_HAS_LANE_MASKS
constexpr bool kHasLaneMasks = true;
#else
constexpr bool kHasLaneMasks = false;
#endif

#ifdef RINGMILL_HAS_32_VECTOR_REGISTERS
constexpr int kVectorRegisters = 32;
#else
constexpr int kVectorRegisters = 16;
#endif

}  // namespace ringmill::RINGMILL_TARGET
