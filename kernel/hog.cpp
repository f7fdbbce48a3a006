// pedbayes_ros._hog: the HOG scan, and the grouping of its windows.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace py = pybind11;
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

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
  if (bgra.ndim() != 3 || bgra.shape(0) < 2 || bgra.shape(1) < 2 || bgra.shape(2) != 4)
    throw py::value_error("the image must be BGRA, and at least 2x2");
  if (weights.size() != 3781 || std::min({size[0], size[1], grid[0], grid[1]}) < 1)
    throw py::value_error("the scan needs 3781 weights, and a level and grid that are not empty");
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

static double iou(const double* a, const double* b) {
  double width = std::min(a[0] + a[2], b[0] + b[2]) - std::max(a[0], b[0]);
  double height = std::min(a[1] + a[3], b[1] + b[3]) - std::max(a[1], b[1]);
  return width > 0 && height > 0 ? width * height / (a[2] * a[3] + b[2] * b[3] - width * height) : 0;
}

static py::tuple group(Array<double> boxes, Array<double> weights, double merge_iou, double suppress_iou, size_t most) {
  if (boxes.ndim() != 2 || boxes.shape(1) != 4 || weights.size() != boxes.shape(0))
    throw py::value_error("each box needs four numbers and one weight");
  const double *box = boxes.data(), *weight = weights.data();
  std::vector<int64_t> left(weights.size()), leaders;
  std::vector<double> means, totals;
  {
    py::gil_scoped_release unlocked;
    std::iota(left.begin(), left.end(), 0);
    std::stable_sort(left.begin(), left.end(), [&](auto a, auto b) { return weight[a] > weight[b]; });
    while (!left.empty() && leaders.size() < most) {
      int64_t leader = left[0];
      double sum[4] = {}, total = 0;
      size_t kept = 0;
      for (int64_t i : left) {
        double overlap = i == leader ? 2 : iou(box + 4 * leader, box + 4 * i);
        if (overlap > merge_iou) {
          for (int k = 0; k < 4; k++) sum[k] += weight[i] * box[4 * i + k];
          total += weight[i];
        }
        if (overlap <= suppress_iou) left[kept++] = i;
      }
      left.resize(kept);
      leaders.push_back(leader), totals.push_back(total);
      for (double s : sum) means.push_back(s / total);
    }
  }
  py::ssize_t n = leaders.size();
  return py::make_tuple(Array<int64_t>(n, leaders.data()), Array<double>({n, py::ssize_t(4)}, means.data()),
                        Array<double>(n, totals.data()));
}

PYBIND11_MODULE(_hog, module) {
  using namespace py::literals;
  module.def("scan", scan, "bgra"_a, "weights"_a, "size"_a, "origin"_a, "grid"_a, "lanes"_a = 16,
             "SVM scores (rows, columns) of a grid of 64x128 windows from `origin`, on the image resized to `size`.");
  module.def("group", group, "boxes"_a, "weights"_a, "merge_iou"_a, "suppress_iou"_a, "most"_a,
             "Greedy groups, heaviest first: each one's leading row, weighted mean box and total weight.");
}
