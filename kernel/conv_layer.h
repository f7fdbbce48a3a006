// One layer of a convolutional network, channels last.

// `Tile` output pixels times `Vectors` vectors of channels, summed in registers.
template <int Tile, int Vectors>
inline void convolve_tile(const Layer& layer, const float* const* corner, int channel, float* const* out) {
  Floats sum[Tile][Vectors];
  for (int p = 0; p < Tile; p++)
    for (int v = 0; v < Vectors; v++) sum[p][v] = load(layer.bias + channel + v * Lanes);
  const float* weight = layer.weights + channel;
  const int run = layer.kernel_width * layer.inputs, pitch = layer.width * layer.inputs;
  for (int y = 0; y < layer.kernel_height; y++)
    for (int i = y * pitch; i < y * pitch + run; i++, weight += layer.outputs)
      for (int p = 0; p < Tile; p++)
        for (int v = 0; v < Vectors; v++) sum[p][v] += load(weight + v * Lanes) * corner[p][i];
  for (int p = 0; p < Tile; p++)
    for (int v = 0; v < Vectors; v++) store(out[p] + channel + v * Lanes, positive(sum[p][v]));
}

// `corners` are the top left inputs of each output pixel, and `outs` where each goes.
inline void convolve(const Layer& layer, const float* const* corners, float* const* outs, int count) {
  constexpr int Tile = Lanes == 16 ? 10 : 5;
  for (int first = 0; first < count; first += Tile) {
    const float* corner[Tile];
    float* out[Tile];
    for (int p = 0; p < Tile; p++) {
      int pixel = std::min(first + p, count - 1);
      corner[p] = corners[pixel], out[p] = outs[pixel];
    }
    for (int channel = 0; channel < layer.outputs; channel += 2 * Lanes)
      if (layer.outputs - channel > Lanes) convolve_tile<Tile, 2>(layer, corner, channel, out);
      else convolve_tile<Tile, 1>(layer, corner, channel, out);
  }
}
