// The HOG scan.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "arguments.h"

namespace hog {

constexpr int Mirrored = 24;            // pixels beyond the border that mirror the picture, as in OpenCV
constexpr float UnseenFeature = 0.14f;  // stands for every feature above or below that

// The image as if resized to width x height, and a grid of windows on it, 8 pixels apart.
struct Level {
  const uint32_t* image;
  int image_width, image_height, width, height, left, top, columns, rows;
  const float* weights;
};

// A resized pixel is source pixel `first`, blended by `share` with the next.
struct Tap {
  int first;
  float share;
};

static Tap source_tap(int i, int size, int source_size) {
  int period = std::max(2 * size - 2, 1);
  i = std::abs(i) % period;
  float at = std::clamp((std::min(i, period - i) + 0.5f) * source_size / size - 0.5f, 0.f, source_size - 1.f);
  int first = std::min(int(at), source_size - 2);
  return {first, at - first};
}

#define KERNEL_BODY "hog_scan.h"
#include "widths.h"

static Array<float> scan(Array<uint8_t> bgra, Array<float> weights, std::array<int, 2> size, std::array<int, 2> origin,
                         std::array<int, 2> grid, int lanes) {
  require(bgra.ndim() == 3 && bgra.shape(0) >= 2 && bgra.shape(1) >= 2 && bgra.shape(2) == 4,
          "the image must be BGRA, and at least 2x2");
  require(weights.size() == 3781, "the scan needs 3781 weights");
  for (int axis : {0, 1})
    require(is_side(size[axis]) && is_side(grid[axis]) && -MostSide < origin[axis] && origin[axis] < MostSide,
            "a level or its grid is empty or huge");
  Level level{reinterpret_cast<const uint32_t*>(bgra.data()), int(bgra.shape(1)), int(bgra.shape(0)),
              size[0], size[1], origin[0], origin[1], grid[0], grid[1], weights.data()};
  Array<float> scores({grid[1], grid[0]});
  float* out = scores.mutable_data();
  {
    py::gil_scoped_release unlocked;
    WITH_LANES(lanes, scan(level, out));
  }
  return scores;
}

static void define(py::module_& module) {
  using namespace py::literals;
  module.def("hog_scan", scan, "bgra"_a, "weights"_a, "size"_a, "origin"_a, "grid"_a, "lanes"_a = 16,
             "SVM scores (rows, columns) of a grid of 64x128 windows from `origin`, on the image resized to `size`.");
}

}  // namespace hog
