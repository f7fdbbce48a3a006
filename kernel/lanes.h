// Vectors of `Lanes` numbers. Included once a width, by widths.h.
typedef float Floats __attribute__((vector_size(4 * Lanes)));
typedef int32_t Ints __attribute__((vector_size(4 * Lanes)));

template <class Vector = Floats>
inline Vector load(const void* from) {
  Vector v;
  std::memcpy(&v, from, sizeof v);
  return v;
}
inline void store(float* to, Floats v) { std::memcpy(to, &v, sizeof v); }
inline Floats all(float x) { return x - Floats{}; }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }
inline Floats smaller(Floats a, Floats b) { return a < b ? a : b; }
inline Floats positive(Floats a) { return (Floats)((Ints)a > 0 ? (Ints)a : Ints{}); }
inline Floats absolute(Floats a) { return (Floats)((Ints)a & 0x7fffffff); }
inline Floats root(Floats a) {
  for (int i = 0; i < Lanes; i++) a[i] = __builtin_sqrtf(a[i]);
  return a;
}
