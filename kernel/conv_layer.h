// One layer of a convolutional network. A tile of pixels times a panel of channels is summed in registers.
constexpr int Panel = 2 * Lanes;
constexpr int Tile = Lanes == 16 ? 10 : 6;

template <int Vectors>
[[gnu::always_inline]] inline void finish_tile(const Layer& layer, const Floats (*sum)[Vectors], const Pixel* pixels, int channel) {
  const bool relu = layer.relu, adds = layer.plus != NoMap;
#pragma GCC unroll 16
  for (int p = 0; p < Tile; p++)
    for (int v = 0; v < Vectors; v++) {
      const int at = channel + v * Lanes;
      const Floats value = relu ? positive(sum[p][v]) : sum[p][v];
      store(pixels[p].out + at, adds ? value + load(pixels[p].plus + at) : value);
    }
}

template <int Vectors, bool Depthwise>
inline void convolve_tile(const Layer& layer, size_t pitch, const Pixel* pixels, int channel) {
  Floats sum[Tile][Vectors];
  const float* corner[Tile];
#pragma GCC unroll 16
  for (int p = 0; p < Tile; p++) {
    corner[p] = pixels[p].corner + (Depthwise ? channel : 0);
    for (int v = 0; v < Vectors; v++) sum[p][v] = load(&layer.bias[channel + v * Lanes]);
  }
  const float* weight = &layer.weights[channel * layer.size * layer.size * (Depthwise ? 1 : layer.inputs)];
  const size_t run = layer.size * layer.inputs, advance = Depthwise ? layer.inputs : 1;
  for (int y = 0; y < layer.size; y++)
#pragma GCC unroll 2
    for (size_t i = y * pitch; i < y * pitch + run; i += advance, weight += Vectors * Lanes)
#pragma GCC unroll 16
      for (int p = 0; p < Tile; p++)
        for (int v = 0; v < Vectors; v++)
          sum[p][v] += load(weight + v * Lanes) * (Depthwise ? load(corner[p] + i + v * Lanes) : all(corner[p][i]));
  finish_tile<Vectors>(layer, sum, pixels, channel);
}

template <bool Depthwise>
inline void convolve_as(const Layer& layer, const Step& step) {
  const int count = step.pixels.size();
  for (int first = 0; first < count; first += Tile) {
    Pixel tile[Tile];
    for (int p = 0; p < Tile; p++) tile[p] = step.pixels[std::min(first + p, count - 1)];
    for (int channel = 0; channel < layer.outputs; channel += Panel)
      if (layer.outputs - channel >= Panel) convolve_tile<2, Depthwise>(layer, step.pitch, tile, channel);
      else convolve_tile<1, Depthwise>(layer, step.pitch, tile, channel);
  }
}

inline void convolve(const Layer& layer, const Step& step) {
  if (layer.depthwise) convolve_as<true>(layer, step);
  else convolve_as<false>(layer, step);
}
