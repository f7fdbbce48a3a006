// Compiles conv_bytes.h for each instruction set that multiplies four bytes and adds them in one step.
//
// `dot` adds to each lane of a sum the products of four inputs and four signed weights. `narrow` makes those inputs of
// the numbers 0 to 255, less `ByteOffset`.
using ConvolveBytes = void (*)(const Layer&, const Step&);

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC push_options
#pragma GCC target("avx2,fma,avxvnni")
namespace lanes8 {
constexpr int ByteOffset = 0;
inline Ints dot(Ints sum, Ints in, Ints w) { return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)in, (__m256i)w); }
template <class Bytes>
inline Bytes narrow(Ints values) {
  const __m128i shorts = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)values), _mm256_extracti128_si256((__m256i)values, 1));
  return (Bytes)_mm_cvtsi128_si64(_mm_packus_epi16(shorts, shorts));
}
#include "conv_bytes.h"
}
#pragma GCC pop_options
#pragma GCC push_options
#pragma GCC target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw,avx512vnni,prefer-vector-width=512")
namespace lanes16 {
constexpr int ByteOffset = 0;
inline Ints dot(Ints sum, Ints in, Ints w) { return (Ints)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)in, (__m512i)w); }
template <class Bytes>
inline Bytes narrow(Ints values) { return __builtin_convertvector(values, Bytes); }
#include "conv_bytes.h"
}
#pragma GCC pop_options

static ConvolveBytes eight_bits(int lanes) {
  if (lanes == 16 && __builtin_cpu_supports("avx512vnni")) return lanes16::convolve_bytes;
  return lanes == 8 && __builtin_cpu_supports("avxvnni") ? lanes8::convolve_bytes : nullptr;
}

#elif defined(__aarch64__) && defined(__linux__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC target("arch=armv8.2-a+dotprod")
namespace lanes4 {
constexpr int ByteOffset = 128;  // both factors are signed here
inline Ints dot(Ints sum, Ints in, Ints w) { return (Ints)vdotq_s32((int32x4_t)sum, (int8x16_t)in, (int8x16_t)w); }
template <class Bytes>
inline Bytes narrow(Ints values) {
  const int16x4_t shorts = vmovn_s32((int32x4_t)(values - ByteOffset));
  return (Bytes)vget_lane_u32((uint32x2_t)vmovn_s16(vcombine_s16(shorts, shorts)), 0);
}
#include "conv_bytes.h"
}
#pragma GCC pop_options

static ConvolveBytes eight_bits(int) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? lanes4::convolve_bytes : nullptr; }

#else
static ConvolveBytes eight_bits(int) { return nullptr; }
#endif
