// pedbayes_ros._conv: the 3x3 convolutions of the second look.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <vector>

namespace py = pybind11;
using Array = py::array_t<float, py::array::c_style | py::array::forcecast>;

struct Layer {
  const float *weights, *bias;
  int kernel_height, kernel_width, inputs, outputs;
  int width;  // of the input, with its border of zeros
};

#define KERNEL_BODY "conv_layer.h"
#include "widths.h"

// A picture with a border of zeros, one pixel wide.
struct Padded {
  int height, width, channels;
  std::vector<float> values;
  Padded(int height, int width, int channels)
      : height(height), width(width), channels(channels), values((height + 2) * (width + 2) * channels) {}
  float* at(int y, int x) { return &values[((y + 1) * (width + 2) + x + 1) * channels]; }
};

static Array forward(Array pictures, std::vector<Array> weights, std::vector<Array> biases, std::vector<int> strides,
                     int lanes) {
  if (pictures.ndim() != 4 || weights.size() != biases.size() || weights.size() != strides.size())
    throw py::value_error("pictures must be (N, height, width, channels), and each layer needs a bias and a stride");
  std::vector<Padded> maps{Padded(pictures.shape(1), pictures.shape(2), pictures.shape(3))};
  std::vector<Layer> layers;
  for (size_t i = 0; i < weights.size(); i++) {
    const Array& w = weights[i];
    const Padded& in = maps.back();
    if (w.ndim() != 4 || w.shape(0) != 3 || w.shape(1) != 3 || w.shape(2) != in.channels || w.shape(3) % 16 ||
        biases[i].size() != w.shape(3) || strides[i] < 1)
      throw py::value_error("a layer's weights must be (3, 3, inputs, a multiple of 16)");
    layers.push_back({w.data(), biases[i].data(), 3, 3, in.channels, int(w.shape(3)), in.width + 2});
    maps.push_back(Padded((in.height - 1) / strides[i] + 1, (in.width - 1) / strides[i] + 1, w.shape(3)));
  }
  Padded &first = maps.front(), &last = maps.back();
  const int count = pictures.shape(0);
  Array result({count, last.height, last.width, last.channels});
  const float* in = pictures.data();
  float* out = result.mutable_data();
  {
    py::gil_scoped_release unlocked;
    std::vector<std::vector<const float*>> corners(layers.size());
    std::vector<std::vector<float*>> outs(layers.size());
    for (size_t i = 0; i < layers.size(); i++)
      for (int y = 0; y < maps[i + 1].height; y++)
        for (int x = 0; x < maps[i + 1].width; x++) {
          corners[i].push_back(maps[i].at(y * strides[i] - 1, x * strides[i] - 1));
          outs[i].push_back(maps[i + 1].at(y, x));
        }
    for (int n = 0; n < count; n++) {
      for (int y = 0, run = first.width * first.channels; y < first.height; y++, in += run)
        std::copy_n(in, run, first.at(y, 0));
      for (size_t i = 0; i < layers.size(); i++)
        WITH_LANES(lanes, convolve(layers[i], corners[i].data(), outs[i].data(), outs[i].size()));
      for (int y = 0; y < last.height; y++) out = std::copy_n(last.at(y, 0), last.width * last.channels, out);
    }
  }
  return result;
}

PYBIND11_MODULE(_conv, module) {
  using namespace py::literals;
  module.def("forward", forward, "pictures"_a, "weights"_a, "biases"_a, "strides"_a, "lanes"_a = 16,
             "Pictures through layers of 3x3 convolution with zero padding and ReLU. Channels come last.");
}
