// A dense layer in eight bits. Included once for each instruction set that has `dot`, after conv_layer.h.
//
// Each output channel's weights have a scale of their own, and so have each pixel's inputs, by their largest value.
// So no calibration pictures are needed, and the maps stay floats for the other layers.
typedef uint8_t Bytes __attribute__((vector_size(Lanes)));

inline float largest(Floats values) {
  Ints lane;
  for (int i = 0; i < Lanes; i++) lane[i] = i;
#pragma GCC unroll 4
  for (int apart = Lanes / 2; apart; apart /= 2) values = larger(values, __builtin_shuffle(values, lane ^ apart));
  return values[0];
}

// Gives the value of one step of a byte. The byte 0 stands for -layer.zero steps.
inline float quantise(const Layer& layer, size_t pitch, const float* corner, uint8_t* out) {
  const size_t run = layer.size * layer.inputs;
  Floats most = all(1e-20f);
  for (int y = 0; y < layer.size; y++)
    for (size_t i = 0; i < run; i += Lanes) most = larger(most, absolute(load(corner + y * pitch + i)));
  const float step = largest(most) / (255 - layer.zero), per_step = 1 / step, shift = layer.zero + 0.5f;
  for (int y = 0; y < layer.size; y++)
    for (size_t i = 0; i < run; i += Lanes, out += Lanes) {
      const Bytes bytes = narrow<Bytes>(__builtin_convertvector(load(corner + y * pitch + i) * per_step + shift, Ints));
      std::memcpy(out, &bytes, Lanes);
    }
  return step;
}

template <int Vectors>
inline void multiply_tile(const Layer& layer, const uint8_t* bytes, const float* steps, const Pixel* pixels, int channel) {
  const int depth = layer.depth();
  Ints sum[Tile][Vectors];
#pragma GCC unroll 16
  for (int p = 0; p < Tile; p++)
    for (int v = 0; v < Vectors; v++) sum[p][v] = load<Ints>(&layer.byte_sums[channel + v * Lanes]) * (ByteOffset - layer.zero);
  const int8_t* weight = &layer.bytes[channel * depth];
  for (int i = 0; i < depth; i += 4, weight += 4 * Vectors * Lanes)
#pragma GCC unroll 16
    for (int p = 0; p < Tile; p++)
      for (int v = 0; v < Vectors; v++)
        sum[p][v] = dot(sum[p][v], load<int32_t>(bytes + p * depth + i) - Ints{}, load<Ints>(weight + 4 * v * Lanes));
  Floats values[Tile][Vectors];
#pragma GCC unroll 16
  for (int p = 0; p < Tile; p++)
    for (int v = 0; v < Vectors; v++) {
      const int at = channel + v * Lanes;
      values[p][v] = __builtin_convertvector(sum[p][v], Floats) * steps[p] * load(&layer.steps[at]) + load(&layer.bias[at]);
    }
  finish_tile<Vectors>(layer, values, pixels, channel);
}

inline void convolve_bytes(const Layer& layer, const Step& step) {
  const int count = step.pixels.size();
  std::vector<uint8_t> bytes(Tile * layer.depth());
  for (int first = 0; first < count; first += Tile) {
    Pixel tile[Tile];
    float steps[Tile];
    for (int p = 0; p < Tile; p++) {
      tile[p] = step.pixels[std::min(first + p, count - 1)];
      steps[p] = quantise(layer, step.pitch, tile[p].corner, &bytes[p * layer.depth()]);
    }
    for (int channel = 0; channel < layer.outputs; channel += Panel)
      if (layer.outputs - channel >= Panel) multiply_tile<2>(layer, bytes.data(), steps, tile, channel);
      else multiply_tile<1>(layer, bytes.data(), steps, tile, channel);
  }
}
