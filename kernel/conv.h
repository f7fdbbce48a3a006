// Runs the convolutional networks. Channels come last.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>
#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <arm_neon.h>
#include <sys/auxv.h>
#endif

#include "arguments.h"
#include "conv_plan.h"

namespace conv {

#define KERNEL_BODY "conv_layer.h"
#include "widths.h"
// After widths.h, whose namespaces it adds to.
#include "dots.h"

constexpr int MostKernel = 7, MostStride = 4, MostPictureSide = 8192;
constexpr int LeastForBytes = 64;  // outputs. With fewer, quantising the inputs costs more than it saves

// The weights in the order in which they are read: a panel of output channels at a time, each with `group` inputs.
template <class T, class Convert>
static Aligned<T> packed(const Array<float>& kernel, int panel, int group, Convert convert) {
  const int outputs = kernel.shape(3), rows = kernel.size() / outputs;
  Aligned<T> found;
  found.reserve(kernel.size());
  for (int first = 0; first < outputs; first += panel)
    for (int row = 0; row < rows; row += group)
      for (int channel = first; channel < std::min(first + panel, outputs); channel++)
        for (int i = 0; i < group; i++) found.push_back(convert(kernel.data()[(row + i) * outputs + channel], channel));
  return found;
}

static void quantise_weights(Layer& layer, const Array<float>& kernel, int panel) {
  layer.steps.assign(layer.outputs, 1e-20f), layer.byte_sums.assign(layer.outputs, 0);
  for (int row = 0; row < layer.depth(); row++)
    for (int channel = 0; channel < layer.outputs; channel++)
      layer.steps[channel] = std::max(layer.steps[channel], std::abs(kernel.data()[row * layer.outputs + channel]) / 127);
  layer.bytes = packed<int8_t>(kernel, panel, 4, [&](float weight, int channel) {
    const int steps = std::lrint(weight / layer.steps[channel]);
    layer.byte_sums[channel] += steps;
    return int8_t(steps);
  });
}

class Network {
 public:
  Network(std::vector<Array<float>> kernels, std::vector<Array<float>> biases, Array<int> wiring, int outputs,
          int lanes, bool in_bytes)
      : lanes_(WITH_LANES(lanes, Lanes)), convolve_bytes_(in_bytes ? eight_bits(lanes_) : nullptr) {
    require(!kernels.empty() && kernels.size() == biases.size() && wiring.ndim() == 2 &&
                size_t(wiring.shape(0)) == kernels.size() && wiring.shape(1) == 4,
            "each layer needs a kernel, a bias and a row of wiring");
    for (size_t i = 0; i < kernels.size(); i++) add(kernels[i], biases[i], wiring.data(i, 0));
    std::vector<bool> is_read(channels_.size());
    for (const Layer& layer : layers_) is_read[layer.source] = is_read[std::max(layer.plus, 0)] = true;
    for (size_t map = 0; map < channels_.size(); map++)
      require(is_read[map] || channels_[map] == outputs, "a head has the wrong number of channels");
  }

  std::vector<Array<float>> run(Array<uint8_t> picture, float mean, float deviation) {
    require(picture.ndim() == 3 && picture.shape(2) == channels_[0], "a picture must be (height, width, channels)");
    const int height = picture.shape(0), width = picture.shape(1);
    require(std::min(height, width) > 0 && std::max(height, width) <= MostPictureSide, "a picture is empty or huge");
    const auto lock = one_caller_at_a_time();
    if (!plan_ || plan_->input().height != height || plan_->input().width != width)
      plan_ = std::make_unique<Plan>(layers_, height, width, channels_[0]);
    convolve(picture.data(), mean, 1 / deviation);
    std::vector<Array<float>> heads;
    for (Map* head : plan_->heads) {
      float* out = heads.emplace_back(std::vector{head->height, head->width, head->channels}).mutable_data();
      for (int y = 0; y < head->height; y++) out = std::copy_n(head->at(y, 0), head->width * head->channels, out);
    }
    return heads;
  }

  std::string path() const { return std::to_string(lanes_) + " lanes, " + (convolve_bytes_ ? "8" : "32") + " bits"; }

 private:
  // The plan's maps are scratch space.
  std::unique_lock<std::mutex> one_caller_at_a_time() {
    py::gil_scoped_release unlocked;
    return std::unique_lock(mutex_);
  }

  void convolve(const uint8_t* __restrict in, float mean, float gain) {
    py::gil_scoped_release unlocked;
    Map& first = plan_->input();
    const int row = first.width * first.channels;
    for (int y = 0; y < first.height; y++, in += row)
      std::transform(in, in + row, first.at(y, 0), [=](uint8_t level) { return (level - mean) * gain; });
    for (size_t i = 0; i < layers_.size(); i++)
      if (layers_[i].bytes.empty()) WITH_LANES(lanes_, convolve(layers_[i], plan_->steps[i]));
      else convolve_bytes_(layers_[i], plan_->steps[i]);
  }

  void add(const Array<float>& kernel, const Array<float>& bias, const int* wiring) {
    require(kernel.ndim() == 4 && kernel.size() > 0, "a kernel must be (size, size, inputs, outputs)");
    if (channels_.empty()) channels_.push_back(kernel.shape(2));
    Layer layer;
    layer.source = wiring[0], layer.stride = wiring[1], layer.relu = wiring[2], layer.plus = wiring[3];
    const int maps = channels_.size();
    require(0 <= layer.source && layer.source < maps && NoMap <= layer.plus && layer.plus < maps,
            "a layer can only read earlier maps");
    layer.size = kernel.shape(0), layer.inputs = channels_[layer.source], layer.outputs = kernel.shape(3);
    layer.depthwise = kernel.shape(2) == 1 && layer.outputs == layer.inputs;
    require(layer.size % 2 && layer.size <= MostKernel && kernel.shape(1) == layer.size && 1 <= layer.stride &&
                layer.stride <= MostStride,
            "a kernel must be square, odd and small, and so must its stride be small");
    require((layer.depthwise || kernel.shape(2) == layer.inputs) && layer.outputs % 16 == 0 &&
                bias.size() == layer.outputs && (layer.plus == NoMap || channels_[layer.plus] == layer.outputs),
            "a layer's channels must fit its input, its bias and what is added to it, and be a multiple of 16");
    const int panel = WITH_LANES(lanes_, Panel);
    const Layer* source = layer.source ? &layers_[layer.source - 1] : nullptr;
    layer.zero = source && source->relu && source->plus == NoMap ? 0 : 128;
    if (convolve_bytes_ && source && !layer.depthwise && layer.outputs >= LeastForBytes) quantise_weights(layer, kernel, panel);
    else layer.weights = packed<float>(kernel, panel, 1, [](float weight, int) { return weight; });
    layer.bias.assign(bias.data(), bias.data() + bias.size());
    channels_.push_back(layer.outputs);
    layers_.push_back(std::move(layer));
  }

  int lanes_;
  ConvolveBytes convolve_bytes_;
  std::mutex mutex_;
  std::vector<int> channels_;  // of each map
  std::vector<Layer> layers_;
  std::unique_ptr<Plan> plan_;  // for the last size of picture
};

static void define(py::module_& module) {
  using namespace py::literals;
  py::class_<Network>(module, "Network")
      .def(py::init<std::vector<Array<float>>, std::vector<Array<float>>, Array<int>, int, int, bool>(),
           "kernels"_a, "biases"_a, "wiring"_a, "outputs"_a, "lanes"_a = 16, "in_bytes"_a = true)
      .def_property_readonly("path", &Network::path)
      .def("run", &Network::run, "picture"_a, "mean"_a, "deviation"_a);
}

}  // namespace conv
