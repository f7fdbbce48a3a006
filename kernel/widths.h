// Compiles the file named by KERNEL_BODY once for each vector width, and chooses among them at run time.
// The body sees `Lanes` floats in a `Floats`. Include the standard headers first, so that they stay portable.

namespace lanes4 {
constexpr int Lanes = 4;  // SSE2 or NEON
#include "lanes.h"
#include KERNEL_BODY
}

#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC target("avx2,fma")
namespace lanes8 {
constexpr int Lanes = 8;
#include "lanes.h"
#include KERNEL_BODY
}
#pragma GCC target("avx512f,avx512dq,avx512vl,avx512bw,prefer-vector-width=512")
namespace lanes16 {
constexpr int Lanes = 16;
#include "lanes.h"
#include KERNEL_BODY
}
#pragma GCC pop_options

static int widest_lanes() {
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
    return 16;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 8 : 4;
}
#define WITH_LANES(most, call) \
  (std::min(most, widest_lanes()) >= 16 ? lanes16::call : std::min(most, widest_lanes()) >= 8 ? lanes8::call : lanes4::call)
#else
#define WITH_LANES(most, call) lanes4::call
#endif
#undef KERNEL_BODY
