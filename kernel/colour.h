// Histograms of clothes, and their overlaps.
#include <algorithm>
#include <cmath>
#include <vector>

#include "arguments.h"

namespace colour {

// A value between two neighbouring bins, and the share of the upper one.
struct Between {
  int lower;
  float share;
  Between(float value, int bins) {
    value = std::fmin(std::fmax(value, 0.f), bins - 1.f);
    lower = std::min(int(value), bins - 2), share = value - lower;
  }
  float of(int upper) const { return upper ? share : 1 - share; }
};

// Of each picture's horizontal stripes, over lightness and two opponent hues, which are linear in the channels' `logs`.
static Array<float> histograms(Array<uint8_t> pixels, Array<float> weights, Array<float> logs, float hue_range,
                               int stripes, int lights, int hues) {
  require(weights.ndim() == 3 && pixels.size() == 3 * weights.size() && logs.size() == 256,
          "each BGR pixel needs a weight, and each level a log");
  require(is_side(stripes) && is_side(lights - 1) && is_side(hues - 1) && weights.shape(1) % stripes == 0,
          "the stripes must divide the rows, and each axis needs two bins");
  Array<float> result = zeros<float>({weights.shape(0), stripes, lights, hues, hues});
  const float *log = logs.data(), grey = (hues - 1) / 2.f, per_hue = grey / hue_range, per_light = (lights - 1) / log[255];
  const py::ssize_t stripe_pixels = weights.shape(1) / stripes * weights.shape(2);
  for (py::ssize_t i = 0; i < weights.size(); i++) {
    const uint8_t* pixel = pixels.data() + 3 * i;
    const float blue = log[pixel[0]], green = log[pixel[1]], red = log[pixel[2]], weight = weights.data()[i];
    if (!weight) continue;
    const Between light((blue + green + red) / 3 * per_light, lights), redness(grey + (red - green) * per_hue, hues),
        yellowness(grey + ((red + green) / 2 - blue) * per_hue, hues);
    float* corner = result.mutable_data() + ((i / stripe_pixels * lights + light.lower) * hues + redness.lower) * hues;
    for (int l = 0; l < 2; l++)
      for (int r = 0; r < 2; r++)
        for (int y = 0; y < 2; y++)
          corner[(l * hues + r) * hues + yellowness.lower + y] += weight * light.of(l) * redness.of(r) * yellowness.of(y);
  }
  return result;
}

struct Roots {
  std::vector<float> roots, masses;  // of each bin, and of each stripe
  Roots(const Array<float>& all, int bins) : roots(all.size()), masses(all.size() / bins) {
    for (size_t i = 0; i < roots.size(); i++) roots[i] = std::sqrt(all.data()[i]);
    for (size_t stripe = 0; stripe < masses.size(); stripe++) masses[stripe] = dot(stripe, *this, stripe, bins);
  }
  float dot(size_t own, const Roots& other, size_t theirs, int bins) const {
    float sums[8] = {};
    for (int i = 0; i < bins; i += 8)
      for (int k = 0; k < 8; k++) sums[k] += roots[own * bins + i + k] * other.roots[theirs * bins + i + k];
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
  }
};

// For each pair: the stripes' Bhattacharyya coefficients, each times the mass that both have there; and that mass.
static py::tuple overlaps(Array<float> first, Array<float> second) {
  require(first.ndim() == 5 && second.ndim() == 5 && std::equal(first.shape() + 1, first.shape() + 5, second.shape() + 1),
          "the histograms differ in shape");
  const int stripes = first.shape(1), bins = first.shape(2) * first.shape(3) * first.shape(4);
  require(bins > 0 && bins % 8 == 0, "a stripe needs a multiple of 8 bins");
  const Roots a(first, bins), b(second, bins);
  Array<double> overlap({first.shape(0), second.shape(0)}), shared({first.shape(0), second.shape(0)});
  for (py::ssize_t i = 0; i < first.shape(0); i++)
    for (py::ssize_t j = 0; j < second.shape(0); j++) {
      overlap.mutable_at(i, j) = shared.mutable_at(i, j) = 0;
      for (int s = 0; s < stripes; s++) {
        const size_t own = i * stripes + s, theirs = j * stripes + s;
        const double common = std::min(a.masses[own], b.masses[theirs]);
        overlap.mutable_at(i, j) += common * a.dot(own, b, theirs, bins) / std::sqrt(a.masses[own] * b.masses[theirs] + 1e-12);
        shared.mutable_at(i, j) += common;
      }
    }
  return py::make_tuple(overlap, shared);
}

static void define(py::module_& module) {
  module.def("colour_histograms", histograms);
  module.def("colour_overlaps", overlaps);
}

}  // namespace colour
